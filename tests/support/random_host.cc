#include "tickset/tests/support/random_host.h"

#include <algorithm>
#include <deque>

#include "tickset/engine/verify/recompute.h"
#include "tickset/rowset/random_builder.h"

namespace tickset::test {
namespace {

using HostRows = std::map<RowKey, Row>;

class HostColumns {
 public:
  HostColumns(const Schema& schema, const HostRows& rows) {
    for (size_t i = 0; i < schema.size(); ++i) {
      const auto read = [&rows, i, type = schema[i].type](RowKeys keys, ColumnBuffer& out) {
        for (const RowKey key : keys) ASSERT_OK(AppendValue(type, rows.at(key)[i], out));
      };
      pointers_.push_back(&columns_.emplace_back(schema[i].type, read));
    }
  }
  operator Columns() const { return pointers_; }

 private:
  std::deque<CallbackColumn> columns_;
  std::vector<const ColumnSource*> pointers_;
};

class Host {
 public:
  Host(Random& random, TableShape::Order order, bool mergeable = false)
      : random_(random),
        tick_size_(random.Size({2, 5, 5, 20, 20, 20, 100, 900})),
        key_variety_(random.OneOf<uint64_t>({2, 5, 30, 2000})),
        value_variety_(random.OneOf<uint64_t>({3, 9, 40, 5000})),
        has_errors_(random.OneIn(4)) {
    shape_ = {{{"x", random.Type()}, {"y", random.Type()}, {"unused"}}, random.OneIn(5), order};
    for (uint64_t keys = random.OneOf<uint64_t>({0, 1, 1, 1, 2, 3}); keys > 0; --keys) {
      spec_.keys.push_back("key" + std::to_string(keys));
      shape_.schema.push_back({spec_.keys.back(), random.Type()});
    }
    spec_.mergeable = mergeable;
    spec_.aggregates = random.Aggregates(shape_);
    spec_.keep_empty_groups = random.OneIn(8);
    if (random.OneIn(8)) {
      spec_.initial_groups = Rows(Schema(shape_.schema.begin() + 3, shape_.schema.end()),
                                  {KeyOf(NewRow(false)), KeyOf(NewRow(false))});
    }
    group_by_ = GroupBy::Make(shape_, spec_).value();
    follower_.emplace(*group_by_);
  }

  int ticks() const { return tick_size_ > 100 ? 4 : 14; }

  void PlayUpdate() {
    const HostRows before = rows_;
    const Update update = Change();
    const HostColumns current(shape_.schema, rows_);
    const HostColumns previous(shape_.schema, before);
    if (!update.removed.empty() && random_.OneIn(3)) TellALie(update, before);
    ASSERT_OK(random_.OneIn(10) ? group_by_->Reload(KeysOf(rows_), current)
                                : group_by_->Apply(update, current, previous));
    Check();
  }

  void PlaySignedBatches() {
    std::vector<Row> added;
    std::vector<Row> retracted;
    for (uint64_t i = random_.Below(tick_size_); i > 0; --i) {
      added.push_back(rows_[next_key_++] = NewRow());
    }
    KeepKeys();
    std::erase_if(rows_, [&](const auto& entry) {
      if (shape_.append_only || !random_.OneIn(3)) return false;
      retracted.push_back(entry.second);
      return true;
    });
    ASSERT_OK(group_by_->ApplySigned(Rows(shape_.schema, added), Rows(shape_.schema, retracted)));
    Check();
  }

  void PlayMerge() {
    const Batch states = RandomPart(/*levels=*/2)->ExportStates().value();
    KeepKeys();
    ASSERT_OK(group_by_->MergeStates(states));
    Check();
  }

 private:
  // A group-by of some new rows, and of the states of others like it.
  std::unique_ptr<GroupBy> RandomPart(int levels) {
    std::unique_ptr<GroupBy> part = GroupBy::Make(shape_, spec_).value();
    std::vector<Row> added(random_.Below(tick_size_) / 2);
    for (Row& row : added) {
      for (size_t i = 0; i < shape_.schema.size(); ++i)
        row.push_back(NewCell(i, /*may_fail=*/i < 3));
      rows_[next_key_++] = row;
    }
    EXPECT_OK(part->ApplySigned(Rows(shape_.schema, added), {}));
    for (uint64_t i = levels == 0 ? 0 : random_.Below(3); i > 0; --i) {
      EXPECT_OK(part->MergeStates(RandomPart(levels - 1)->ExportStates().value()));
    }
    return part;
  }

  static Row KeyOf(const Row& row) { return {row.begin() + 3, row.end()}; }

  static RowSet KeysOf(const HostRows& rows) {
    RandomBuilder keys;
    for (const auto& [key, row] : rows) keys.AddKey(key);
    return keys.Build().value();
  }

  Value NewCell(size_t column, bool may_fail = true) {
    if (may_fail && has_errors_ && random_.OneIn(20))
      return CellError{random_.OneIn(2) ? "a" : "b"};
    return random_.Cell(shape_.schema[column].type, column < 3 ? value_variety_ : key_variety_);
  }

  Row NewRow(bool may_fail = true) {
    Row row;
    while (row.size() < shape_.schema.size()) row.push_back(NewCell(row.size(), may_fail));
    return row;
  }

  // Spreads the rows from a random one onwards, in two steps.
  ShiftList Shift() {
    const RowKey first = random_.Below(next_key_ + 1);
    const RowKey second = first + 1 + random_.Below(next_key_ + 1);
    const auto delta = static_cast<int64_t>(1 + random_.Below(4));
    HostRows moved;
    for (auto& [key, row] : rows_) {
      moved[key + (key >= first ? delta : 0) + (key >= second ? 3 : 0)] = std::move(row);
    }
    rows_ = std::move(moved);
    next_key_ += delta + 3;
    return ShiftList::Make({{first, second - 1, delta}, {second, second + next_key_, delta + 3}})
        .value();
  }

  Update Change() {
    Update update;
    if (!shape_.append_only) {
      const RowSet before = KeysOf(rows_);
      const uint64_t odds = random_.OneOf<uint64_t>({1, 2, 4, 10, 1000});
      std::erase_if(rows_, [&](const auto&) { return random_.OneIn(odds); });
      update.removed = before - KeysOf(rows_);
      if (random_.OneIn(3)) update.shifts = Shift();
      update.modified = Modify(update.modified_columns);
    }
    const RowSet before = KeysOf(rows_);
    for (uint64_t i = random_.OneIn(4) ? 0 : random_.Below(tick_size_); i > 0; --i) {
      const bool at_end = shape_.append_only || random_.OneIn(2);
      rows_.try_emplace(at_end ? next_key_++ : random_.Below(++next_key_), NewRow());
    }
    update.added = KeysOf(rows_) - before;
    KeepKeys();
    return update;
  }

  RowSet Modify(std::vector<size_t>& columns) {
    for (size_t i = 0; i < shape_.schema.size(); ++i) {
      if (random_.OneIn(3)) columns.push_back(i);
    }
    RandomBuilder modified;
    const uint64_t odds = random_.OneOf<uint64_t>({1, 3, 10});
    for (auto& [key, row] : rows_) {
      if (!random_.OneIn(odds)) continue;
      modified.AddKey(key);
      for (const size_t column : columns) row[column] = NewCell(column);
    }
    return modified.Build().value();
  }

  void KeepKeys() {
    if (!spec_.keep_empty_groups) return;
    for (const auto& [key, row] : rows_) kept_keys_.push_back(KeyOf(row));
  }

  // Says that the last row removed was in a group that has never had one.
  void TellALie(const Update& update, HostRows before) {
    if (spec_.keys.empty() || shape_.schema.back().type.id != TypeId::kString) return;
    before[*update.removed.last()].back() = "no such key";
    ASSERT_THAT(group_by_->Apply(update, HostColumns(shape_.schema, rows_),
                                 HostColumns(shape_.schema, before)),
                Fails(absl::StatusCode::kFailedPrecondition, "'no such key'"));
    ASSERT_TRUE(group_by_->update().empty());
    follower_->CheckTick();
  }

  void Check() {
    std::vector<Row> live;
    for (const auto& [key, row] : rows_) live.push_back(row);
    ASSERT_OK(verify::Compare(group_by_->schema(), spec_.keys.size(),
                              verify::Recompute(shape_, spec_, live, kept_keys_).value(),
                              verify::ReadRows(*group_by_, group_by_->rows())));
    follower_->CheckTick();
    if (random_.OneIn(2)) group_by_->ReleaseTick();
  }

  Random& random_;
  uint64_t tick_size_;
  uint64_t key_variety_;
  uint64_t value_variety_;
  bool has_errors_;
  TableShape shape_;
  GroupBySpec spec_;
  std::unique_ptr<GroupBy> group_by_;
  std::optional<Follower> follower_;
  HostRows rows_;
  RowKey next_key_ = 0;
  std::vector<Row> kept_keys_;
};

}  // namespace

void PlayRandomUpdates(Random& random) {
  Host host(random, TableShape::Order::kByRowKey);
  for (int tick = 0; tick < host.ticks() && !testing::Test::HasFailure(); ++tick) host.PlayUpdate();
}

void PlayRandomSignedBatches(Random& random) {
  Host host(random, TableShape::Order::kNone);
  for (int tick = 0; tick < host.ticks() && !testing::Test::HasFailure(); ++tick) {
    host.PlaySignedBatches();
  }
}

void PlayRandomMerges(Random& random) {
  Host host(random, TableShape::Order::kNone, /*mergeable=*/true);
  for (int tick = 0; tick < host.ticks() / 2 && !testing::Test::HasFailure(); ++tick) {
    host.PlayMerge();
    if (random.OneIn(2)) host.PlaySignedBatches();
  }
}

}  // namespace tickset::test
