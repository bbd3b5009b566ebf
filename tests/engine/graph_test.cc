// Logs that incremental engines are known to get wrong, and the graph's own contract.
#include "tickset/engine/graph.h"

#include <limits>

#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A line with no key is a delete.
struct Line {
  int id;
  Value key;
  Value value;
};

class KeyedLog {
 public:
  KeyedLog(const DataType& type, const std::vector<std::string>& functions,
           std::vector<std::string> keys = {"key"})
      : schema_{{"id"}, {"key", TypeId::kString}, {"value", type}} {
    GroupBySpec spec{std::move(keys)};
    for (const std::string& name : functions) {
      spec.aggregates.push_back(name == "rows" ? AggregateSpec{name, "count"}
                                               : AggregateSpec{name, name, {"value"}});
    }
    source = graph.AddSource(schema_, KeyedSource{{"id"}}).value();
    result = graph.AddGroupBy(*source, spec).value();
  }

  // The result's rows end to end.
  Row Tick(const std::vector<Line>& log) {
    Lines lines;
    std::vector<Row> rows;
    for (const Line& line : log) {
      rows.push_back({Int(line.id), line.key, line.value});
      lines.ops.push_back(line.key == Value() ? LineOp::kDelete : LineOp::kPut);
    }
    lines.cells = Rows(schema_, rows);
    EXPECT_OK(source->Stage(lines));
    EXPECT_OK(graph.Tick());
    Row cells;
    for (const Row& row : Sorted(*result)) cells.insert(cells.end(), row.begin(), row.end());
    return cells;
  }

  Graph graph;
  SourceTable* source;
  GroupBy* result;

 private:
  Schema schema_;
};

TEST(KnownFaults, ASumKeepsNoErrorOfRowsThatLeft) {
  KeyedLog log(TypeId::kDouble, {"sum"});
  log.Tick({{1, "a", 1e17}, {2, "a", 3.0}});
  EXPECT_EQ(log.Tick({{1}}), (Row{"a", 3.0}));
}

TEST(KnownFaults, VarianceDoesNotCancel) {
  KeyedLog log(TypeId::kDouble, {"var"});
  log.Tick({{1, "a", 4e12}, {2, "a", 1.0}, {3, "a", 2.0}, {4, "a", 3.0}});
  EXPECT_EQ(log.Tick({{1}}), (Row{"a", 1.0}));
  EXPECT_EQ(log.Tick({{2, "a", 2.0}, {4, "a", 2.0}}), (Row{"a", 0.0}));
}

TEST(KnownFaults, InfinitiesLeaveWithTheirRows) {
  KeyedLog log(TypeId::kDouble, {"sum"});
  EXPECT_EQ(log.Tick({{1, "a", 2.5}, {2, "a", kInfinity}}), (Row{"a", kInfinity}));
  EXPECT_TRUE(Identical(log.Tick({{3, "a", -kInfinity}}), Row{"a", kNan}));
  EXPECT_EQ(log.Tick({{2}}), (Row{"a", -kInfinity}));
  EXPECT_EQ(log.Tick({{3}}), (Row{"a", 2.5}));
}

TEST(KnownFaults, NanIsTheGreatestInAnyOrder) {
  KeyedLog log(TypeId::kDouble, {"min", "max"});
  EXPECT_TRUE(Identical(log.Tick({{1, "a", 2.5}, {2, "a", kNan}, {3, "b", -kNan}, {4, "b", 2.5}}),
                        Row{"a", 2.5, kNan, "b", 2.5, kNan}));
}

TEST(KnownFaults, AnIntegerSumDoesNotWrap) {
  KeyedLog log(TypeId::kInt64, {"sum"});
  log.Tick({{1, "a", Int(std::numeric_limits<int64_t>::max())}});
  log.Tick({{2, "a", Int(10)}});
  EXPECT_EQ(log.result->update().modified.size(), 1);
  EXPECT_THAT(Snapshot(*log.result).status(),
              Fails(StatusCode::kFailedPrecondition, "'sum' for key='a': the sum is out of range"));
  EXPECT_EQ(log.Tick({{1}}), (Row{"a", Int(10)}));
}

TEST(KnownFaults, AMedianDoesNotOverflow) {
  KeyedLog log(TypeId::kInt32, {"median"});
  EXPECT_EQ(log.Tick({{1, "a", Int(2000000000)}, {2, "a", Int(2000000002)}}),
            (Row{"a", 2000000001.0}));
}

TEST(KnownFaults, NullIsNotZero) {
  KeyedLog log(TypeId::kInt64, {"rows", "sum", "avg", "min"});
  EXPECT_EQ(log.Tick({{1, "a", Int(8)}, {2, "a"}}), (Row{"a", Int(2), Int(8), 8.0, Int(8)}));
  EXPECT_EQ(log.Tick({{1}}), (Row{"a", Int(1), Null{}, Null{}, Null{}}));
}

TEST(KnownFaults, TheExtremeDoesNotGoStale) {
  KeyedLog log(TypeId::kInt64, {"max"});
  log.Tick({{1, "a", Int(9)}, {2, "a", Int(9)}, {3, "a", Int(2)}, {4, "a", Int(6)}});
  EXPECT_EQ(log.Tick({{1}}), (Row{"a", Int(9)}));
  EXPECT_EQ(log.Tick({{2}}), (Row{"a", Int(6)}));
}

TEST(KnownFaults, ARowLeavesItsOldGroup) {
  KeyedLog log(TypeId::kInt64, {"sum"});
  log.Tick({{1, "a", Int(5)}, {2, "a", Int(1)}, {3, "b", Int(2)}});
  EXPECT_EQ(log.Tick({{1, "b", Int(7)}}), (Row{"a", Int(1), "b", Int(9)}));
  EXPECT_EQ(log.Tick({{2, "b", Int(1)}, {3, "a", Int(2)}}), (Row{"a", Int(2), "b", Int(8)}));
}

TEST(KnownFaults, AnEmptiedGroupGoesAndReturns) {
  KeyedLog log(TypeId::kInt64, {"sum"});
  const Update& update = log.result->update();
  const auto tick = [&](const std::vector<Line>& lines) {
    log.Tick(lines);
    return std::vector{update.added.size(), update.removed.size(), update.modified.size()};
  };
  EXPECT_THAT(tick({{1, "a", Int(3)}}), ElementsAre(1, 0, 0));
  EXPECT_THAT(tick({{1}}), ElementsAre(0, 1, 0));
  EXPECT_THAT(tick({{2, "a", Int(1)}}), ElementsAre(1, 0, 0));
  EXPECT_THAT(tick({{2}, {3, "a", Int(2)}}), ElementsAre(0, 0, 1));

  KeyedLog total(TypeId::kInt64, {"rows", "sum"}, /*keys=*/{});
  total.Tick({{1, "a", Int(3)}});
  EXPECT_EQ(total.Tick({{1}}), (Row{Int(0), Null{}}));
}

TEST(KnownFaults, ARepeatedDeleteIsOnlyCounted) {
  KeyedLog log(TypeId::kInt64, {"rows", "sum"});
  log.Tick({{1, "a", Int(5)}, {2, "a", Int(6)}});
  log.Tick({{1}});
  EXPECT_EQ(log.Tick({{2, "a", Int(6)}, {1}, {99}}), (Row{"a", Int(1), Int(6)}));
  EXPECT_EQ(log.source->counters().unmatched_deletes, 2);
  EXPECT_EQ(log.source->counters().first_unmatched_line, 1);
}

TEST(KnownFaults, ChangesThatCancelAreNotReported) {
  KeyedLog log(TypeId::kInt64, {"sum"});
  log.Tick({{1, "a", Int(5)}, {2, "a", Int(6)}});
  log.Tick({{1, "a", Int(5)}});
  EXPECT_TRUE(log.result->update().empty());
  log.Tick({{1, "a", Int(4)}, {2, "a", Int(7)}});
  EXPECT_TRUE(log.result->update().empty());
}

TEST(KnownFaults, KeysDoNotRunTogether) {
  KeyedLog log(TypeId::kString, {}, {"value", "key"});
  log.Tick({{1, "z", "xy"}, {2, "yz", "x"}, {3, "", "xyz"}, {4, "xyz", ""}, {5, "xyz"}});
  EXPECT_EQ(log.result->rows().size(), 5);
}

TEST(KnownFaults, MemoryDoesNotFollowDeadKeys) {
  KeyedLog log(TypeId::kInt64, {"sum", "max"});
  const auto bytes_after = [&](int first, int last) {
    for (int t = first; t <= last; ++t) {
      log.Tick({{t, "a key too long to be kept inline " + std::to_string(t), Int(t)}, {t - 1}});
    }
    uint64_t bytes = 0;
    for (const MemoryUse& part : log.source->Memory()) bytes += part.bytes;
    for (const MemoryUse& part : log.result->Memory()) bytes += part.bytes;
    return bytes;
  };
  const uint64_t early = bytes_after(100'000, 100'099);
  EXPECT_EQ(bytes_after(100'100, 104'000), early);
  EXPECT_EQ(log.result->rows().size(), 1);
}

TEST(Graph, CallsListenersOnceEveryViewHasTicked) {
  KeyedLog log(TypeId::kInt64, {"sum"});
  log.Tick({{1, "a", Int(5)}, {2, "b", Int(6)}});
  // A view that comes late starts with its parent's rows.
  const GroupBy* total =
      log.graph.AddGroupBy(*log.result, {{}, {{"total", "sum", {"sum"}}}}).value();
  std::vector<Row> seen = Sorted(*total);
  ASSERT_OK(log.graph.Listen(*log.source, [&](const TickingTable&) {
    seen.push_back(Sorted(*total)[0]);
    EXPECT_THAT(log.graph.Tick(), Fails(StatusCode::kFailedPrecondition, "still running"));
    return absl::OkStatus();
  }));
  log.Tick({{1, "a", Int(5)}});
  log.Tick({{2}});
  EXPECT_THAT(seen, ElementsAre(Row{Int(11)}, Row{Int(5)}));
}

TEST(Graph, BlamesAFailedComputationOnItsOwnRow) {
  KeyedLog log(TypeId::kInt64, {});
  const auto is_even = [](const Batch& inputs, ColumnBuffer& out) {
    for (const Row& row : inputs.ToRows()) {
      if (std::get<Int128>(row[0]) < 0) return absl::OutOfRangeError("negative");
      out.Append(std::get<Int128>(row[0]) % 2 == 0);
    }
    return absl::OkStatus();
  };
  const TickingTable* view =
      log.graph.AddComputed(*log.source, {{"even", TypeId::kBool}, {"value"}, is_even}).value();
  // Here the condition of a filter is a key, which is in error for one group.
  view = log.graph.AddGroupBy(*view, {{"even"}, {{"rows", "count"}}}).value();
  view = log.graph.AddFilter(*view, "even").value();
  view = log.graph.AddGroupBy(*view, {{}, {{"total", "sum", {"rows"}}}}).value();
  log.Tick({{1, "a", Int(2)}, {2, "a", Int(-1)}, {3, "a", Int(3)}});
  EXPECT_THAT(Snapshot(*view).status(), Fails(StatusCode::kFailedPrecondition, "negative"));
  log.Tick({{2}});
  EXPECT_THAT(Sorted(*view), ElementsAre(Row{Int(1)}));
}

TEST(Graph, RefusesAWholeTickForOneBadBatch) {
  Graph graph;
  const Schema schema = {{"x"}};
  SourceTable* source = graph.AddSource(schema, LastSpanSource{"x", 10}).value();
  const Batch good = Rows(schema, {{Int(1)}});
  const std::pair<Lines, std::string> bad_batches[] = {
      {{Rows(schema, {{Null{}}})}, "no 'x'"},
      {{good, {LineOp::kDelete}}, "deletes, which a window cannot do"},
      {{good, {LineOp::kPut, LineOp::kPut}}, "2 ops"},
      {{good, {}, {{0, 0}}}, "no old cells"},
      {{Rows({{"x", TypeId::kDouble}}, {{1.0}})}, "is DOUBLE"}};
  for (const auto& [lines, message] : bad_batches) {
    ASSERT_OK(source->Stage(good));
    EXPECT_THAT(source->Stage(lines), Fails(StatusCode::kInvalidArgument, message));
    ASSERT_OK(graph.Tick());
    EXPECT_TRUE(source->rows().empty());
  }
}

TEST(Graph, RefusesViewsThatCannotBeRight) {
  Graph graph;
  const Schema schema = {{"x"}};
  SourceTable* source = graph.AddSource(schema, AppendSource{}).value();
  EXPECT_THAT(graph.AddFilter(*source, "x").status(),
              Fails(StatusCode::kInvalidArgument, "BOOLEAN"));
  EXPECT_THAT(Graph().AddGroupBy(*source, {}).status(),
              Fails(StatusCode::kInvalidArgument, "not in this graph"));
  ASSERT_OK(source->Stage(Rows(schema, {{Int(1)}})));
  ASSERT_OK(graph.Tick());
  EXPECT_THAT(graph.AddGroupBy(*source, {}).status(),
              Fails(StatusCode::kFailedPrecondition, "append-only"));
}

TEST(Graph, RefusesAWindowOverTextAndALineWithNoId) {
  KeyedLog log(TypeId::kInt64, {});
  const Schema schema = {{"id"}, {"key", TypeId::kString}, {"value"}};
  EXPECT_THAT(log.graph.AddSource(schema, LastSpanSource{"key", 1}).status(),
              Fails(StatusCode::kInvalidArgument, "'key' is VARCHAR"));
  EXPECT_THAT(log.source->Stage({Rows(schema, {{Int(1), "a", Int(1)}}), {}, {{0, 0}}}),
              Fails(StatusCode::kInvalidArgument, "leaves out its id"));
}

TEST(Graph, ATableCanDriveAGroupByOutsideIt) {
  KeyedLog log(TypeId::kInt64, {"sum"});
  const auto outside =
      GroupBy::Make(log.source->shape(), {{"key"}, {{"sum", "sum", {"value"}}}}).value();
  for (const std::vector<Line>& tick : {std::vector<Line>{{1, "a", Int(2)}, {2, "b", Int(3)}},
                                        std::vector<Line>{{1, "b", Int(4)}}}) {
    log.Tick(tick);
    ASSERT_OK(outside->Apply(*log.source));
  }
  EXPECT_THAT(Sorted(*outside), ElementsAre(Row{"b", Int(7)}));
}

}  // namespace
}  // namespace tickset::test
