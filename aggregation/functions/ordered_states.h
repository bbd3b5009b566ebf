// States over keys that sort as the values do: int64_t ordinals, or std::string_view.
#pragma once

#include <limits>

#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/storage/multiset.h"

namespace tickset::functions {

template <typename Key>
struct AllKeys : Multiset<Key> {
  static constexpr History kHistory = History::kKeepResult;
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

// Appends the value that has such a key.
inline void AppendValueOf(const DataType& type, int64_t key, ColumnBuffer& out) {
  AppendFromOrdinal(type, key, out);
}
inline void AppendValueOf(const DataType& type, std::string_view key, ColumnBuffer& out) {
  type.is_bytes() ? out.Append(key) : AppendFromSortKey(type, key, out);
}

enum class End : uint8_t { kLeast, kGreatest };

// Defines the result that `append(key, ColumnBuffer&)` makes of the key at one end.
template <typename Key, typename Append>
absl::Status ResultOfEnd(AggregateBuilder& builder, Input<Key> keys, End end, Append append) {
  const auto result = [=](const auto& state, ColumnBuffer& out) {
    if (state.empty()) return out.AppendNull();
    append(end == End::kLeast ? state.least() : state.greatest(), out);
  };
  if (builder.append_only()) {
    return builder.AppendedResult(builder.type(0), result,
                                  builder.Accumulate<OuterKeys<Key>>(keys));
  }
  return builder.AppendedResult(builder.type(0), result, builder.Accumulate<AllKeys<Key>>(keys));
}

}  // namespace tickset::functions
