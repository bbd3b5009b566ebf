// Aggregates of the set of a column's values.
#include "tickset/aggregation/functions/functions.h"
#include "tickset/aggregation/functions/ordered_states.h"

namespace tickset::functions {
namespace {

absl::Status DefineEnd(AggregateBuilder& builder, End end) {
  return VisitValueKeys(builder, [&](auto keys) {
    return VisitEnd(builder, keys, end,
                    [&](auto pick, auto state) { return ValueResult(builder, pick, state); });
  });
}

// Sort keys, and those of them that came or went in this tick.
class DistinctKeys {
 public:
  static constexpr History kHistory = History::kJournal;

  void Add(std::string_view key, uint64_t times = 1) {
    const uint64_t before = keys_.distinct();
    keys_.Add(key, times);
    if (keys_.distinct() != before) Toggle(key);
  }
  bool Remove(std::string_view key) {
    const uint64_t before = keys_.distinct();
    if (!keys_.Remove(key)) return false;
    if (keys_.distinct() != before) Toggle(key);
    return true;
  }
  void Clear() {
    keys_.ForEach([&](std::string_view key, uint64_t) { Toggle(key); });
    keys_ = {};
  }
  void EndTick() { toggled_ = {}; }
  void Save(StateWriter& out) const { SaveKeys(keys_, out); }
  void Merge(StateReader& in) { MergeKeys<std::string_view>(in, *this); }

  bool changed() const { return !toggled_.empty(); }
  size_t HeapBytes() const { return keys_.HeapBytes() + toggled_.HeapBytes(); }

  std::string ToList(Moment moment) const {
    std::vector<std::string_view> keys;
    std::vector<std::string_view> undone;
    std::vector<std::string_view> kept;
    keys_.ForEach([&](std::string_view key, uint64_t) { keys.push_back(key); });
    if (moment == Moment::kPrevious) {
      toggled_.ForEach([&](std::string_view key, uint64_t) { undone.push_back(key); });
    }
    std::ranges::set_symmetric_difference(keys, undone, std::back_inserter(kept));
    std::string list;
    for (const std::string_view key : kept) list += key;
    return list;
  }

 private:
  void Toggle(std::string_view key) {
    if (!toggled_.Remove(key)) toggled_.Add(key);
  }

  Multiset<std::string_view> keys_;
  Multiset<std::string_view> toggled_;
};

}  // namespace

absl::Status Min(AggregateBuilder& builder) { return DefineEnd(builder, End::kLeast); }
absl::Status Max(AggregateBuilder& builder) { return DefineEnd(builder, End::kGreatest); }

absl::Status CountDistinct(AggregateBuilder& builder) {
  return VisitValueKeys(builder, [&]<typename Key>(Input<Key> keys) {
    const auto result = [](const AllKeys<Key>& all) {
      return static_cast<int64_t>(all.distinct());
    };
    return builder.Result<int64_t>(TypeId::kInt64, result, builder.Accumulate<AllKeys<Key>>(keys));
  });
}

absl::Status Unique(AggregateBuilder& builder) {
  return VisitValueKeys(builder, [&]<typename Key>(Input<Key> keys) {
    const auto pick = [](const AllKeys<Key>& all) -> Outcome<Key> {
      if (all.distinct() != 1) return std::nullopt;
      return all.least();
    };
    return ValueResult(builder, pick, builder.Accumulate<AllKeys<Key>>(keys));
  });
}

absl::Status Distinct(AggregateBuilder& builder) {
  const auto result = [](const DistinctKeys& keys, Moment moment, ColumnBuffer& out) {
    const std::string list = keys.ToList(moment);
    list.empty() ? out.AppendNull() : out.Append(list);
  };
  return builder.JournaledResult(
      DataType::List(builder.type(0)), result,
      [](const DistinctKeys& keys) { return keys.changed(); },
      builder.Accumulate<DistinctKeys>(builder.SortKeys({{builder.column(0)}})));
}

}  // namespace tickset::functions
