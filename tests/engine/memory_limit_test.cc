#include "absl/strings/str_cat.h"

#include "tickset/engine/graph.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

constexpr uint64_t kLimit = 4'000'000;

class MemoryLimitTest : public testing::Test {
 protected:
  void Build(const SourceKind& kind, const AggregateSpec& aggregate) {
    source_ = graph_.AddSource(schema_, kind).value();
    groups_ = graph_.AddGroupBy(*source_, {.aggregates = {aggregate}}).value();
  }

  Batch NewRows(size_t count, size_t text_bytes) {
    std::vector<Row> rows(count);
    for (Row& row : rows) {
      row = {Int(++last_id_), absl::StrCat(last_id_, std::string(text_bytes, '.'))};
    }
    return Rows(schema_, rows);
  }

  absl::Status Tick(size_t count, size_t text_bytes) {
    const absl::Status staged = source_->Stage(NewRows(count, text_bytes));
    return staged.ok() ? graph_.Tick() : staged;
  }

  absl::Status TickUntilRefused(size_t count, size_t text_bytes) {
    absl::Status status;
    for (int tick = 0; tick < 1000 && status.ok(); ++tick) status = Tick(count, text_bytes);
    return status;
  }

  const Schema schema_ = {{"id"}, {"text", TypeId::kString}};
  Graph graph_{std::make_shared<MemoryLimit>(kLimit)};
  SourceTable* source_ = nullptr;
  GroupBy* groups_ = nullptr;
  int64_t last_id_ = 0;
};

auto NamesLargest(const std::string& part) {
  return Fails(absl::StatusCode::kResourceExhausted, "the largest part is " + part);
}

TEST_F(MemoryLimitTest, NamesTheAggregateThatHoldsMost) {
  Build(AppendSource{}, {"texts", "count_distinct", {"text"}});
  EXPECT_THAT(TickUntilRefused(10, 10'000), NamesLargest("state of texts"));
  EXPECT_NEAR(last_id_ * 10'000.0, kLimit, kLimit / 8.0);
}

TEST_F(MemoryLimitTest, PassingItWithinATickRefusesEveryLaterCall) {
  Build(AppendSource{}, {"texts", "count_distinct", {"text"}});
  ASSERT_OK(Tick(10, 100'000));
  EXPECT_THAT(Tick(20, 100'000), NamesLargest("state of texts"));
  EXPECT_THAT(Snapshot(*groups_).status(), NamesLargest("state of texts"));
  EXPECT_THAT(Tick(1, 1), NamesLargest("state of texts"));
}

TEST_F(MemoryLimitTest, NamesTheSourceThatHoldsMost) {
  Build(BagSource{}, {"n", "count"});
  EXPECT_THAT(TickUntilRefused(100, 100), NamesLargest("source row"));
}

TEST_F(MemoryLimitTest, RefusesAHugeTickAndGoesOn) {
  Build(KeyedSource{{"id"}}, {"n", "count"});
  EXPECT_THAT(Tick(50, 100'000), NamesLargest("the lines of one tick"));
  ASSERT_OK(Tick(3, 1));
  EXPECT_EQ(Sorted(*groups_), std::vector<Row>{{Int(3)}});
}

TEST_F(MemoryLimitTest, LetsAnyNumberOfRowsPassThroughAWindow) {
  Build(LastSpanSource{"id", 1000}, {"texts", "count_distinct", {"text"}});
  ASSERT_OK(TickUntilRefused(100, 200));
  EXPECT_EQ(Sorted(*groups_), std::vector<Row>{{Int(1000)}});
}

}  // namespace
}  // namespace tickset::test
