#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "roaring/roaring.h"
#include "roaring/roaring64.h"

#include "tickset/rowset/row_set.h"

// The same operations in each library, by its fastest route.
namespace tickset::bench {

inline constexpr size_t kRangeChunk = 256;

template <typename Range, typename Read, typename Value>
uint64_t SumChunks(Read read, Value value) {
  uint64_t sum = 0;
  Range chunk[kRangeChunk];
  while (const size_t n = read(chunk)) {
    for (size_t i = 0; i < n; ++i) sum += value(chunk[i]);
  }
  return sum;
}

struct Tickset {
  using Set = RowSet;

  static Set Make(const std::vector<RowKey>& keys) { return *RowSet::FromKeys(keys); }
  static uint64_t Size(const Set& set) { return set.size(); }
  static Set Or(const Set& a, const Set& b) { return a | b; }
  static Set And(const Set& a, const Set& b) { return a & b; }
  static Set AndNot(const Set& a, const Set& b) { return a - b; }
  static Set OrAll(const std::vector<Set>& sets) { return RowSet::Union(sets); }
  static Set Shift(const Set& set, int64_t delta) { return *set.Shifted(delta); }
  static uint64_t Rank(const Set& set, RowKey key) { return set.Rank(key + 1); }
  static uint64_t Select(const Set& set, uint64_t position) { return *set.Select(position); }
  static Set CopyAndChange(const Set& set, const Set& adds, const Set& removes) {
    Set copy = set;
    copy -= removes;
    copy |= adds;
    return copy;
  }
  static uint64_t SumRanges(const Set& set) {
    RangeReader reader(set);
    return SumChunks<RowRange>([&](RowRange* out) { return reader.Read({out, kRangeChunk}); },
                               [](RowRange range) { return range.first + range.last; });
  }
};

struct FreeRoaring {
  void operator()(roaring_bitmap_t* bitmap) const { roaring_bitmap_free(bitmap); }
  void operator()(roaring64_bitmap_t* bitmap) const { roaring64_bitmap_free(bitmap); }
};

struct Roaring32 {
  using Set = std::unique_ptr<roaring_bitmap_t, FreeRoaring>;

  static Set Make(const std::vector<RowKey>& keys) {
    Set set(
        roaring_bitmap_of_ptr(keys.size(), std::vector<uint32_t>(keys.begin(), keys.end()).data()));
    roaring_bitmap_run_optimize(set.get());
    roaring_bitmap_shrink_to_fit(set.get());
    roaring_bitmap_set_copy_on_write(set.get(), true);
    return set;
  }
  static uint64_t Size(const Set& set) { return roaring_bitmap_get_cardinality(set.get()); }
  static Set Or(const Set& a, const Set& b) { return Set(roaring_bitmap_or(a.get(), b.get())); }
  static Set And(const Set& a, const Set& b) { return Set(roaring_bitmap_and(a.get(), b.get())); }
  static Set AndNot(const Set& a, const Set& b) {
    return Set(roaring_bitmap_andnot(a.get(), b.get()));
  }
  static Set OrAll(const std::vector<Set>& sets) {
    std::vector<const roaring_bitmap_t*> bitmaps;
    bitmaps.reserve(sets.size());
    for (const Set& set : sets) bitmaps.push_back(set.get());
    return Set(roaring_bitmap_or_many(bitmaps.size(), bitmaps.data()));
  }
  static Set Shift(const Set& set, int64_t delta) {
    return Set(roaring_bitmap_add_offset(set.get(), delta));
  }
  static uint64_t Rank(const Set& set, RowKey key) { return roaring_bitmap_rank(set.get(), key); }
  static uint64_t Select(const Set& set, uint64_t position) {
    uint32_t key = 0;
    roaring_bitmap_select(set.get(), position, &key);
    return key;
  }
  static Set CopyAndChange(const Set& set, const Set& adds, const Set& removes) {
    Set copy(roaring_bitmap_copy(set.get()));
    roaring_bitmap_andnot_inplace(copy.get(), removes.get());
    roaring_bitmap_or_inplace(copy.get(), adds.get());
    return copy;
  }
  static uint64_t SumRanges(const Set& set) {
    roaring_uint32_iterator_t iterator;
    roaring_iterator_init(set.get(), &iterator);
    return SumChunks<roaring_uint32_range_closed_t>(
        [&](auto* out) { return roaring_uint32_iterator_read_ranges(&iterator, out, kRangeChunk); },
        [](auto range) { return uint64_t{range.min} + range.max; });
  }
};

struct Roaring64 {
  using Set = std::unique_ptr<roaring64_bitmap_t, FreeRoaring>;

  static Set Make(const std::vector<RowKey>& keys) {
    Set set(roaring64_bitmap_of_ptr(keys.size(), keys.data()));
    roaring64_bitmap_run_optimize(set.get());
    roaring64_bitmap_shrink_to_fit(set.get());
    return set;
  }
  static uint64_t Size(const Set& set) { return roaring64_bitmap_get_cardinality(set.get()); }
  static Set Or(const Set& a, const Set& b) { return Set(roaring64_bitmap_or(a.get(), b.get())); }
  static Set And(const Set& a, const Set& b) { return Set(roaring64_bitmap_and(a.get(), b.get())); }
  static Set AndNot(const Set& a, const Set& b) {
    return Set(roaring64_bitmap_andnot(a.get(), b.get()));
  }
  static Set OrAll(const std::vector<Set>& sets) {
    Set all(roaring64_bitmap_create());
    for (const Set& set : sets) roaring64_bitmap_or_inplace(all.get(), set.get());
    return all;
  }
  static Set Shift(const Set& set, int64_t delta) {
    return Set(roaring64_bitmap_add_offset(set.get(), delta));
  }
  static uint64_t Rank(const Set& set, RowKey key) { return roaring64_bitmap_rank(set.get(), key); }
  static uint64_t Select(const Set& set, uint64_t position) {
    uint64_t key = 0;
    roaring64_bitmap_select(set.get(), position, &key);
    return key;
  }
  static Set CopyAndChange(const Set& set, const Set& adds, const Set& removes) {
    Set copy = AndNot(set, removes);
    roaring64_bitmap_or_inplace(copy.get(), adds.get());
    return copy;
  }
  static uint64_t SumRanges(const Set& set) {
    const std::unique_ptr<roaring64_iterator_t, decltype(&roaring64_iterator_free)> iterator(
        roaring64_iterator_create(set.get()), roaring64_iterator_free);
    return SumChunks<roaring64_range_closed_t>(
        [&](auto* out) { return roaring64_iterator_read_ranges(iterator.get(), out, kRangeChunk); },
        [](auto range) { return range.min + range.max; });
  }
};

}  // namespace tickset::bench
