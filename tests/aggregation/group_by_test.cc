// GroupBy's contract with a host: what it refuses, what it reports and what it gives back.
#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

#include <cmath>
#include <numeric>
#include <sstream>

#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/aggregation/operator/crew.h"
#include "tickset/aggregation/operator/tally.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;

const Schema kTrades = {{"sym", TypeId::kString}, {"qty", TypeId::kInt64}};

RowSet Keys(const std::vector<RowKey>& keys) { return RowSet::FromKeys(keys).value(); }

uint64_t TotalBytes(const GroupBy& group_by) {
  uint64_t bytes = 0;
  for (const MemoryUse& part : group_by.Memory()) bytes += part.bytes;
  return bytes;
}

// Rows 0, 1 and 2 are (a, 5), (b, 7) and (a, 1).
class GroupByTest : public testing::Test {
 protected:
  void Start(std::vector<AggregateSpec> aggregates, GroupBySpec spec = {}) {
    spec.keys = {"sym"};
    spec.aggregates = std::move(aggregates);
    group_by_ = GroupBy::Make({kTrades}, std::move(spec)).value();
    ASSERT_OK(group_by_->Apply({.added = RowSet::Flat(3)}, rows_.columns(), {}));
  }

  void ExpectRefused(const absl::Status& status, StatusCode code, const std::string& message) {
    EXPECT_THAT(status, Fails(code, message));
    EXPECT_TRUE(group_by_->update().empty());
    EXPECT_THAT(Sorted(*group_by_),
                ElementsAre(Row{"a", Int(6), Int(5)}, Row{"b", Int(7), Int(7)}));
  }

  const Batch rows_ = Rows(kTrades, {{"a", Int(5)}, {"b", Int(7)}, {"a", Int(1)}, {"c", Int(2)}});
  std::unique_ptr<GroupBy> group_by_;
};

TEST_F(GroupByTest, RefusesAnUpdateThatBreaksTheModel) {
  Start({{"sum", "sum", {"qty"}}, {"max", "max", {"qty"}}});
  const std::pair<Update, std::string> updates[] = {
      {{.removed = Keys({1, 9})}, "removes row 9"},
      {{.added = Keys({2, 3})}, "adds row 2"},
      {{.added = Keys({3}), .modified = Keys({3})}, "modifies row 3, which it also adds"},
      {{.removed = Keys({0}), .modified = Keys({0})}, "modifies row 0"},
      {{.modified = Keys({0}), .modified_columns = {2}}, "column 2"},
      {{.shifts = ShiftList::Make({{0, 0, 2}}).value()}, "shift"},
      {{.added = Keys({3, 4})}, "too few for row 4"}};
  for (const auto& [update, message] : updates) {
    ExpectRefused(group_by_->Apply(update, rows_.columns(), rows_.columns()),
                  StatusCode::kInvalidArgument, message);
  }
  const Batch doubles = Rows({kTrades[0], {"qty", TypeId::kDouble}}, {});
  ExpectRefused(group_by_->Apply({.added = Keys({3})}, doubles.columns(), {}),
                StatusCode::kInvalidArgument, "column 'sym' has 0 cells");
  const std::vector<double> quantities(4);
  const ArrayColumn wrong_type(TypeId::kDouble, quantities);
  ExpectRefused(group_by_->Apply({.added = Keys({3})}, {rows_.columns()[0], &wrong_type}, {}),
                StatusCode::kInvalidArgument, "'qty' is DOUBLE, not BIGINT");
  ExpectRefused(group_by_->Apply({.removed = Keys({0})}, rows_.columns(), {}),
                StatusCode::kInvalidArgument, "previous columns");
  ExpectRefused(group_by_->ApplySigned(rows_, {}), StatusCode::kFailedPrecondition, "only one of");
}

TEST_F(GroupByTest, UndoesATickWhosePreviousCellsWereNeverThere) {
  Start({{"sum", "sum", {"qty"}}, {"max", "max", {"qty"}}});
  const Batch lie = Rows(kTrades, {{"a", Int(5)}, {"b", Int(8)}, {"b", Int(7)}});
  ExpectRefused(group_by_->Apply({.removed = Keys({0, 1}), .added = Keys({3})}, rows_.columns(),
                                 lie.columns()),
                StatusCode::kFailedPrecondition, "sym='b', which has no such value for max");
  ExpectRefused(group_by_->Apply({.removed = Keys({1, 2})}, rows_.columns(), lie.columns()),
                StatusCode::kFailedPrecondition, "sym='b', which has none left");
  ExpectRefused(group_by_->Apply({.modified = Keys({0, 1}), .modified_columns = {1}},
                                 rows_.columns(), lie.columns()),
                StatusCode::kFailedPrecondition, "no such value");
  EXPECT_THAT(group_by_->Find({"c"}).status(), Fails(StatusCode::kNotFound, "sym='c'"));
  ASSERT_OK(group_by_->Apply({.removed = Keys({0, 1})}, {}, rows_.columns()));
  EXPECT_THAT(Sorted(*group_by_), ElementsAre(Row{"a", Int(1), Int(1)}));
}

TEST_F(GroupByTest, ReusesAnEmptiedSlotOnlyInALaterTick) {
  Start({{"n", "count"}});
  const RowKey slot_of_b = group_by_->Find({"b"}).value();
  ASSERT_OK(group_by_->Apply({.removed = Keys({1}), .added = Keys({3})}, rows_.columns(),
                             rows_.columns()));
  EXPECT_EQ(group_by_->update().removed, Keys({slot_of_b}));
  EXPECT_EQ(group_by_->update().added, Keys({2}));
  EXPECT_THAT(Snapshot(*group_by_, Keys({slot_of_b}), Moment::kPrevious)->ToRows(),
              ElementsAre(Row{"b", Int(1)}));
  EXPECT_THAT(Snapshot(*group_by_, Keys({slot_of_b})).status(),
              Fails(StatusCode::kNotFound, "row 1"));
  const Batch other = Rows(kTrades, {{"a", Int(5)}, {"d", Int(1)}});
  ASSERT_OK(group_by_->Apply({.added = Keys({1})}, other.columns(), {}));
  EXPECT_EQ(group_by_->Find({"d"}).value(), slot_of_b);
}

TEST_F(GroupByTest, ReportsWhereATickWent) {
  std::ostringstream log;
  Start({{"total", "sum", {"qty"}},
         {"mean", "avg", {"qty"}},
         {"low", "min", {"qty"}},
         {"mid", "median", {"qty"}}},
        {.logger = std::make_shared<spdlog::logger>(
             "", std::make_shared<spdlog::sinks::ostream_sink_st>(log)),
         .slow_tick = std::chrono::nanoseconds(0)});
  const TickCounters& tick = group_by_->counters();
  EXPECT_EQ(tick.rows, 3);
  EXPECT_EQ(tick.groups_added, 2);
  // Aggregates over one column share a state, and so a phase.
  EXPECT_THAT(tick.phases,
              testing::Contains(testing::Field(&PhaseTime::name, "aggregate total, mean")));
  EXPECT_THAT(tick.phases,
              testing::Contains(testing::Field(&PhaseTime::name, "aggregate low, mid")));
  EXPECT_THAT(log.str(), HasSubstr("top key sym='a' with 2 rows"));
}

TEST(GroupByShifts, KeepFirstAndLastRight) {
  const auto group_by =
      GroupBy::Make(
          {kTrades},
          {{"sym"},
           {{"first", "first", {"qty"}}, {"last", "last", {"qty"}}, {"sum", "sum", {"qty"}}}})
          .value();
  std::vector<Row> rows(10, {Null{}, Null{}});
  rows.insert(rows.end(), {{"a", Int(1)}, {"b", Int(2)}, {"a", Int(3)}});
  const Batch before = Rows(kTrades, rows);
  ASSERT_OK(group_by->Apply({.added = Keys({10, 11, 12})}, before.columns(), {}));
  rows.insert(rows.begin() + 10, {{"a", Int(9)}, {Null{}, Null{}}});
  ASSERT_OK(group_by->Apply({.shifts = ShiftList::Make({{10, 12, 2}}).value(), .added = Keys({10})},
                            Rows(kTrades, rows).columns(), before.columns()));
  EXPECT_EQ(Sorted(*group_by)[0], (Row{"a", Int(9), Int(3), Int(13)}));
  EXPECT_EQ(group_by->update().modified.size(), 1);
}

TEST(GroupByShifts, LeaveARowThatStaysWithinTheirDestination) {
  const auto group_by = GroupBy::Make({{{"x"}}}, {{}, {{"sum", "sum", {"x"}}}}).value();
  const std::vector<int64_t> before = {1, 100, 100, 2};
  const std::vector<int64_t> after = {100, 100, 1, 5};
  const ArrayColumn previous(TypeId::kInt64, before);
  const ArrayColumn current(TypeId::kInt64, after);
  ASSERT_OK(group_by->Apply({.added = Keys({0, 3})}, {&previous}, {}));
  ASSERT_OK(group_by->Apply({.shifts = ShiftList::Make({{0, 1, 2}}).value(),
                             .modified = Keys({2, 3}),
                             .modified_columns = {0}},
                            {&current}, {&previous}));
  EXPECT_THAT(Sorted(*group_by), ElementsAre(Row{Int(6)}));
}

TEST(GroupBySigned, RefusesToRetractANanOrAnErrorThatItDoesNotHold) {
  const Schema schema = {{"x", TypeId::kDouble}};
  const auto group_by = GroupBy::Make({schema}, {{}, {{"sum", "sum", {"x"}}}}).value();
  ASSERT_OK(group_by->ApplySigned(Rows(schema, {{1.0}, {2.0}}), {}));
  for (const Value& value : {Value(std::nan("")), Value(CellError{"lost"})}) {
    EXPECT_THAT(group_by->ApplySigned({}, Rows(schema, {{value}})),
                Fails(StatusCode::kFailedPrecondition, "no such"));
    EXPECT_THAT(Sorted(*group_by), ElementsAre(Row{3.0}));
  }
}

TEST(GroupBySpecs, NameWhatIsWrong) {
  const auto make = [](const AggregateSpec& call) {
    return GroupBy::Make({.schema = kTrades, .order = TableShape::Order::kNone}, {{"sym"}, {call}})
        .status();
  };
  EXPECT_THAT(make({"a", "total", {"qty"}}), Fails(StatusCode::kNotFound, "function 'total'"));
  EXPECT_THAT(make({"a", "sum", {"size"}}), Fails(StatusCode::kNotFound, "column 'size'"));
  const std::pair<AggregateSpec, std::string> calls[] = {
      {{"a", "sum", {"sym"}}, "sum needs a number, but 'sym' is VARCHAR"},
      {{"a", "count_if", {"qty"}}, "needs a condition"},
      {{"a", "sum"}, "takes 1 column(s), not 0"},
      {{"a", "quantile", {"qty"}}, "takes 1 constant(s)"},
      {{"a", "quantile", {"qty"}, {1.5}}, "from 0 to 1"},
      {{"a", "first", {"qty"}}, "no order"},
      {{"sym", "count"}, "two columns are named 'sym'"}};
  for (const auto& [call, message] : calls) {
    EXPECT_THAT(make(call), Fails(StatusCode::kInvalidArgument, message));
  }
}

TEST(GroupByAppendOnly, RefusesAllButAppends) {
  const auto group_by = GroupBy::Make({kTrades, /*append_only=*/true}, {}).value();
  const Batch rows = Rows(kTrades, {{"a", Int(1)}, {"b", Int(2)}});
  ASSERT_OK(group_by->Apply({.added = Keys({1})}, rows.columns(), {}));
  EXPECT_THAT(group_by->Apply({.added = Keys({0})}, rows.columns(), {}),
              Fails(StatusCode::kInvalidArgument, "above all earlier rows"));
  EXPECT_THAT(group_by->Apply({.removed = Keys({1})}, {}, rows.columns()),
              Fails(StatusCode::kInvalidArgument, "append-only"));
}

TEST(GroupByCallbacks, AnExceptionLeavesItRefusingTicks) {
  const Schema schema = {{"x"}};
  const auto group_by = GroupBy::Make({schema}, {{"x"}}).value();
  const CallbackColumn column(TypeId::kInt64, [](RowKeys rows, ColumnBuffer& out) {
    if (rows[0] > 0) throw std::runtime_error("lost");
    for (const RowKey row : rows) out.Append<int64_t>(row);
  });
  const Update update{.added = RowSet::Flat(2 * kChunkRows)};
  EXPECT_THROW(group_by->Apply(update, {&column}, {}).IgnoreError(), std::runtime_error);
  EXPECT_THAT(group_by->Apply({}, {}, {}), Fails(StatusCode::kFailedPrecondition, "exception"));
}

class GroupByMemory : public testing::Test {
 protected:
  static constexpr size_t kRows = 400'000;

  GroupByMemory() { std::iota(numbers_.begin(), numbers_.end(), int64_t{1} << 40); }

  // One more, empty tick gives back what tracking a large one took.
  void Apply(GroupBy& group_by, const Update& update) {
    const ArrayColumn column(TypeId::kInt64, numbers_);
    ASSERT_OK(group_by.Apply(update, {&column}, {&column}));
    ASSERT_OK(group_by.Apply({}, {}, {}));
  }

  std::vector<int64_t> numbers_ = std::vector<int64_t>(kRows);
};

TEST_F(GroupByMemory, FollowsLiveGroups) {
  const auto group_by =
      GroupBy::Make({{{"x"}}}, {{"x"}, {{"n", "count"}, {"sum", "sum", {"x"}}}}).value();
  Apply(*group_by, {.added = RowSet::Flat(kRows)});
  const uint64_t full = TotalBytes(*group_by);
  EXPECT_LE(full, 80 * kRows);
  Apply(*group_by, {.removed = RowSet::FromRange(10, kRows - 1).value()});
  EXPECT_LE(TotalBytes(*group_by), full / 4);
  EXPECT_EQ(Sorted(*group_by).back(), (Row{Int(numbers_[9]), Int(1), Int(numbers_[9])}));
}

TEST_F(GroupByMemory, IsOneValueAGroupWhereNoRowLeaves) {
  GroupBySpec spec{{}, {{"a", "arg_min", {"x", "x"}}, {"b", "arg_max", {"x", "x"}}}};
  for (const char* function : {"min", "max", "first", "last"}) {
    spec.aggregates.push_back({function, function, {"x"}});
  }
  const auto group_by = GroupBy::Make({{{"x"}}, /*append_only=*/true}, spec).value();
  Apply(*group_by, {.added = RowSet::Flat(10)});
  const uint64_t small = TotalBytes(*group_by);
  Apply(*group_by, {.added = RowSet::FromRange(10, kRows - 1).value()});
  EXPECT_EQ(TotalBytes(*group_by), small);
}

TEST(GroupByKeys, FewScatteredOnesComeBackToOtherSlots) {
  const Schema schema = {{"key"}};
  const auto group_by = GroupBy::Make({schema}, {{"key"}, {{"n", "count"}}}).value();
  Random random(1);
  Batch live;
  for (const uint64_t keys : {40, 3, 900, 40, 6000, 900, 3}) {
    std::vector<Row> rows(12'000);
    std::map<std::optional<int64_t>, int64_t> counts;
    for (Row& row : rows) {
      const auto key = static_cast<int64_t>(random.Below(keys) << 40);
      const bool is_null = random.OneIn(50);
      row = {is_null ? Value() : Int(key)};
      ++counts[is_null ? std::nullopt : std::optional(key)];
    }
    ASSERT_OK(group_by->ApplySigned({}, live));
    ASSERT_OK(group_by->ApplySigned(live = Rows(schema, rows), {}));
    std::vector<Row> expected;
    expected.reserve(counts.size());
    for (const auto& [key, count] : counts)
      expected.push_back({key ? Int(*key) : Value(), Int(count)});
    std::ranges::rotate(expected, expected.begin() + 1);  // Nulls go last.
    ASSERT_EQ(Sorted(*group_by), expected);
  }
}

TEST(GroupByThreads, GiveTheSameBitsAndUndoABadTick) {
  constexpr size_t kRows = 150'000;
  Random random(7);
  std::vector<int64_t> keys[2];
  std::vector<double> values[2];
  for (const int version : {0, 1}) {
    for (size_t i = 0; i < kRows; ++i) {
      keys[version].push_back(static_cast<int64_t>(random.Below(300 + version) << 20));
      values[version].push_back(static_cast<double>(random.Below(1'000'000)) / 100);
    }
  }
  const ArrayColumn key[] = {{TypeId::kInt64, keys[0]}, {TypeId::kInt64, keys[1]}};
  const ArrayColumn value[] = {{TypeId::kDouble, values[0]}, {TypeId::kDouble, values[1]}};
  std::vector<double> wrong_values = values[1];
  wrong_values[kRows / 2] = -1;
  const ArrayColumn lie(TypeId::kDouble, wrong_values);

  const auto play = [&](Executor executor) {
    const auto group_by =
        GroupBy::Make(
            {{{"key"}, {"x", TypeId::kDouble}}},
            {.keys = {"key"},
             .aggregates = {{"n", "count"}, {"std", "std", {"x"}}, {"mid", "median", {"x"}}},
             .executor = std::move(executor)})
            .value();
    Follower follower(*group_by);
    std::vector<std::vector<Row>> results;
    const auto tick = [&](const Update& update, Columns current, Columns previous, bool is_good) {
      EXPECT_EQ(group_by->Apply(update, current, previous).ok(), is_good);
      follower.CheckTick();
      results.push_back(Sorted(*group_by));
    };
    const RowSet all = RowSet::Flat(kRows);
    tick({.added = all}, {&key[0], &value[0]}, {}, true);
    tick({.modified = all, .modified_columns = {1}}, {&key[0], &value[1]}, {&key[0], &value[0]},
         true);
    tick({.modified = all, .modified_columns = {0}}, {&key[1], &value[1]}, {&key[0], &lie}, false);
    tick({.modified = all, .modified_columns = {0}}, {&key[1], &value[1]}, {&key[0], &value[1]},
         true);
    tick({.removed = RowSet::Flat(kRows - 100)}, {}, {&key[1], &value[1]}, true);
    return results;
  };
  int runs = 0;
  const Executor counted{
      3, [&](const Executor::Task& task) { ++runs, Executor::Threads(3).run(task); }};
  EXPECT_EQ(play(counted), play({}));
  EXPECT_GT(runs, 10);
}

TEST(GroupByThreads, TallyFewGroupsToTheSameBits) {
  ForEachSeed(12, [](Random& random) {
    const TableShape shape = {{{"x", random.Type()}, {"y", random.Type()}, {"key", random.Type()}},
                              /*append_only=*/true};
    GroupBySpec spec = {{"key"}, random.Aggregates(shape)};
    std::erase_if(spec.aggregates, [&](const AggregateSpec& call) {
      return !CanTally(GroupPlan::Make(shape, {{}, {call}}).value());
    });
    std::vector<Row> rows(Crew::kFewestRows + 1);
    const uint64_t keys = random.OneOf<uint64_t>({3, 300, 5000});
    for (Row& row : rows) {
      for (const Field& field : shape.schema) row.push_back(random.Cell(field.type, keys));
    }
    rows[7][random.Below(3)] = CellError{"a bad cast"};
    const Batch batch = Rows(shape.schema, rows);
    const auto play = [&](size_t threads) {
      spec.executor = Executor::Threads(threads);
      const auto group_by = GroupBy::Make(shape, spec).value();
      Follower follower(*group_by);
      for (const RowKey first : {0, 1}) {
        const RowSet added = first == 0 ? RowSet::Flat(1) : *RowSet::FromRange(1, rows.size() - 1);
        EXPECT_OK(group_by->Apply({.added = added}, batch.columns(), {}));
        follower.CheckTick();
      }
      const std::vector<Row> result = Sorted(*group_by);
      return Row(result.begin(), result.end());
    };
    EXPECT_TRUE(Identical(play(3), play(1)));
  });
}

struct BitOr {
  static constexpr History kHistory = History::kCopyState;
  void Add(int64_t value) { bits |= value; }
  int64_t bits = 0;
};

TEST(UserAggregates, WithNoRemoveNeedAnAppendOnlySource) {
  GroupBySpec spec{{}, {{"bits", "bit_or", {"qty"}}}};
  spec.functions["bit_or"].define = [](AggregateBuilder& builder) {
    return builder.Result<int64_t>(
        TypeId::kInt64, [](const BitOr& state) { return state.bits; },
        builder.Accumulate<BitOr>(builder.Numbers<int64_t>(0)));
  };
  EXPECT_THAT(GroupBy::Make({kTrades}, spec).status(),
              Fails(StatusCode::kInvalidArgument, "no Remove"));
  const auto group_by = GroupBy::Make({kTrades, /*append_only=*/true}, spec).value();
  ASSERT_OK(
      group_by->ApplySigned(Rows(kTrades, {{"a", Int(1)}, {"a", Null{}}, {"b", Int(4)}}), {}));
  EXPECT_THAT(Sorted(*group_by), ElementsAre(Row{Int(5)}));
}

}  // namespace
}  // namespace tickset::test
