// States over keys that sort as the values do: int64_t ordinals, or std::string_view.
#pragma once

#include <limits>

#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/storage/multiset.h"

namespace tickset::functions {

// Each distinct key and its count, in order. An ordinal is put as its step from the one before.
template <typename Key>
void SaveKeys(const Multiset<Key>& keys, StateWriter& out) {
  out.PutUnsigned(keys.size());
  [[maybe_unused]] uint64_t last = 0;
  keys.ForEach([&](Key key, uint64_t count) {
    if constexpr (std::is_same_v<Key, int64_t>) {
      out.PutUnsigned(key - std::exchange(last, key));
    } else {
      out.PutBytes(key);
    }
    out.PutUnsigned(count);
  });
}

// Calls `keys.Add(key, count)` for each of those.
template <typename Key, typename Keys>
void MergeKeys(StateReader& in, Keys& keys) {
  Key key{};
  for (uint64_t rest = in.TakeRows(); rest > 0;) {
    if constexpr (std::is_same_v<Key, int64_t>) {
      key = static_cast<int64_t>(key + in.TakeUnsigned());
    } else {
      key = in.TakeBytes();
    }
    const uint64_t count = in.TakeUnsigned(rest);
    if (!in.Require(count > 0)) return;
    keys.Add(key, count);
    rest -= count;
  }
}

template <typename Key>
struct AllKeys : Multiset<Key> {
  static constexpr History kHistory = History::kKeepResult;

  void Save(StateWriter& out) const { SaveKeys(*this, out); }
  void Merge(StateReader& in) { MergeKeys<Key>(in, *this); }

  static void Prefetch(Records records, Member<AllKeys> state, const Key* keys) {
    Multiset<Key>::PrefetchKeys(
        records.size(), [=](size_t i) -> auto& { return state(records[i]); },
        [=](size_t i) { return keys[i]; });
  }
};

// All that the least and the greatest need, where no row ever leaves.
template <typename Key>
class OuterKeys;

template <>
class OuterKeys<int64_t> {
 public:
  static constexpr History kHistory = History::kCopyState;

  void Add(int64_t key) {
    least_ = std::min(least_, key);
    greatest_ = std::max(greatest_, key);
  }
  void Save(StateWriter& out) const {
    out.PutSigned(least_);
    out.PutSigned(greatest_);
  }
  void Merge(StateReader& in) {
    least_ = std::min(least_, in.TakeSigned());
    greatest_ = std::max(greatest_, in.TakeSigned());
  }

  bool empty() const { return least_ > greatest_; }
  int64_t least() const { return least_; }
  int64_t greatest() const { return greatest_; }

 private:
  int64_t least_ = std::numeric_limits<int64_t>::max();
  int64_t greatest_ = std::numeric_limits<int64_t>::min();
};

template <>
class OuterKeys<std::string_view> {
 public:
  static constexpr History kHistory = History::kCopyState;

  void Add(std::string_view key) {
    if (empty_ || key < least()) least_ = SmallBytes(key);
    if (empty_ || key > greatest()) greatest_ = SmallBytes(key);
    empty_ = false;
  }
  void Save(StateWriter& out) const {
    out.PutUnsigned(empty_ ? 0 : least() == greatest() ? 1 : 2);
    if (!empty_) out.PutBytes(least());
    if (least() != greatest()) out.PutBytes(greatest());
  }
  void Merge(StateReader& in) {
    for (uint64_t keys = in.TakeUnsigned(2); keys > 0; --keys) Add(in.TakeBytes());
  }

  bool empty() const { return empty_; }
  std::string_view least() const { return least_; }
  std::string_view greatest() const { return greatest_; }
  size_t HeapBytes() const { return least_.HeapBytes() + greatest_.HeapBytes(); }

 private:
  SmallBytes least_;
  SmallBytes greatest_;
  bool empty_ = true;
};

// Calls `define` with the Input of keys that the first argument's values have.
template <typename Define>
absl::Status VisitValueKeys(AggregateBuilder& builder, Define define) {
  if (HasOrdinal(builder.type(0))) return define(builder.Ordinals(0));
  if (builder.type(0).is_bytes()) return define(builder.Bytes(0));
  return define(builder.SortKeys({{builder.column(0)}}));
}

// Defines the result as the value whose key `pick(state)` gives, as an Outcome.
template <typename Pick, typename State>
absl::Status ValueResult(AggregateBuilder& builder, Pick pick, Accumulated<State> state) {
  const DataType& type = builder.type(0);
  if constexpr (std::is_same_v<std::invoke_result_t<Pick, State>, Outcome<int64_t>>) {
    return builder.OrdinalResult(type, pick, state);
  } else if (type.is_bytes()) {
    const auto append = [pick](const State& keys, ColumnBuffer& out) {
      const auto key = pick(keys);
      key.state == CellState::kValue ? out.Append(key.value) : out.AppendNull();
    };
    return builder.AppendedResult(type, append, state);
  } else {
    const auto append = [pick, type](const State& keys, ColumnBuffer& out) {
      AppendFromSortKey(type, pick(keys).value, out);
    };
    return builder.AppendedResult(type, append, state);
  }
}

// For the result just defined, which reads each group at about this fraction of its size.
template <typename Key>
void PrefetchQuantile(AggregateBuilder& builder, Accumulated<AllKeys<Key>> all, double fraction) {
  builder.BeforeResults([=](Records records) {
    Multiset<Key>::PrefetchQuantiles(
        records.size(), [&](size_t i) -> auto& { return all.of(records[i]); }, fraction);
  });
}

enum class End : uint8_t { kLeast, kGreatest };

// Calls `define(pick, state)` with the least state that has the key at one end.
template <typename Key, typename Define>
absl::Status VisitEnd(AggregateBuilder& builder, Input<Key> keys, End end, Define define) {
  const auto pick = [end](const auto& state) -> Outcome<Key> {
    if (state.empty()) return std::nullopt;
    return end == End::kLeast ? state.least() : state.greatest();
  };
  if (builder.append_only()) return define(pick, builder.Accumulate<OuterKeys<Key>>(keys));
  const auto all = builder.Accumulate<AllKeys<Key>>(keys);
  const absl::Status status = define(pick, all);
  // Reading an ordinal is brief enough for the processor to overlap the misses by itself.
  if (status.ok() && !std::is_same_v<Key, int64_t>)
    PrefetchQuantile(builder, all, end == End::kLeast ? 0 : 1);
  return status;
}

}  // namespace tickset::functions
