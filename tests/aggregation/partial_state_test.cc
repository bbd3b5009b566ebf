#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

struct Unsaved {
  static constexpr History kHistory = History::kCopyState;
  void Add(Present) { ++rows; }

  int64_t rows;
};

class PartialStates : public testing::Test {
 protected:
  std::unique_ptr<GroupBy> Make(const std::string& function = "sum") {
    return GroupBy::Make(
               {schema_},
               {.keys = {"key"}, .aggregates = {{"y", function, {"x"}}}, .mergeable = true})
        .value();
  }

  std::vector<Row> TwoStates() {
    const auto part = Make();
    EXPECT_OK(part->ApplySigned(Rows(schema_, {{"a", 1e300}, {"b", 0.1}, {"b", 0.2}}), {}));
    return part->ExportStates()->ToRows();
  }

  absl::Status Merge(const std::vector<Row>& states) {
    return merged_->MergeStates(Rows(merged_->StateSchema(), states));
  }

  static auto Refused(const std::string& cause) {
    return Fails(absl::StatusCode::kInvalidArgument, cause);
  }

  const Schema schema_ = {{"key", TypeId::kString}, {"x", TypeId::kDouble}};
  std::unique_ptr<GroupBy> merged_ = Make();
};

TEST_F(PartialStates, AnyFlippedBitOrCutRefusesTheWholeBatch) {
  const std::vector<Row> sound = TwoStates();
  const auto& cell = std::get<std::string>(sound[1][1]);
  for (size_t bit = 0; bit < 8 * cell.size(); ++bit) {
    std::string flipped = cell;
    flipped[bit / 8] ^= static_cast<char>(1 << bit % 8);
    EXPECT_THAT(Merge({sound[0], {"b", flipped}}), Refused(bit < 8 ? "version" : "checksum"));
    EXPECT_THAT(Merge({sound[0], {"b", cell.substr(0, bit / 8)}}), Refused("row 1"));
  }
  EXPECT_THAT(Merge({{"b", Null{}}}), Refused("null"));
  EXPECT_TRUE(merged_->rows().empty());
  ASSERT_OK(Merge(sound));
  EXPECT_EQ(Sorted(*merged_), (std::vector<Row>{{"a", 1e300}, {"b", 0.1 + 0.2}}));
}

TEST_F(PartialStates, ThoseOfAnotherQueryAreRefused) {
  merged_ = Make("abs_sum");
  EXPECT_THAT(Merge(TwoStates()), Refused("another query"));
}

TEST_F(PartialStates, DoublingStopsAtTheLimitOnRows) {
  ASSERT_OK(Merge({TwoStates()[0]}));
  for (int i = 0; i < 46; ++i) ASSERT_OK(merged_->MergeStates(*merged_->ExportStates()));
  EXPECT_EQ(Sorted(*merged_), (std::vector<Row>{{"a", std::numeric_limits<double>::infinity()}}));
  EXPECT_THAT(merged_->MergeStates(*merged_->ExportStates()),
              Fails(absl::StatusCode::kResourceExhausted, "2^46"));
}

TEST_F(PartialStates, OrderDependentAggregatesAskForAnOrderColumn) {
  for (const char* function : {"first", "last", "list"}) {
    const GroupBySpec spec = {.aggregates = {{"y", function, {"x"}}}, .mergeable = true};
    EXPECT_THAT(GroupBy::Make({schema_}, spec).status(), Refused("a column to order them by"));
  }
}

TEST_F(PartialStates, AreOnlyForMergeableGroupBysAndStates) {
  EXPECT_THAT(GroupBy::Make({schema_}, {}).value()->ExportStates().status(),
              Fails(absl::StatusCode::kFailedPrecondition, "mergeable"));
  GroupBySpec spec = {.aggregates = {{"y", "mine", {"x"}}}, .mergeable = true};
  spec.functions["mine"] = {[](AggregateBuilder& builder) {
    return builder.Result<int64_t>(
        TypeId::kInt64, [](const Unsaved& state) { return state.rows; },
        builder.Accumulate<Unsaved>(builder.Presence(0)));
  }};
  EXPECT_THAT(GroupBy::Make({schema_, /*append_only=*/true}, spec).status(), Refused("Save"));
}

TEST_F(PartialStates, AKeyInErrorIsNotExported) {
  ASSERT_OK(merged_->ApplySigned(Rows(schema_, {{CellError{"a bad cast"}, 1.0}}), {}));
  EXPECT_THAT(merged_->ExportStates().status(),
              Fails(absl::StatusCode::kFailedPrecondition, "a bad cast"));
}

}  // namespace
}  // namespace tickset::test
