// Two short cuts past the hash index, for a key of one integer column. Both are only ever caches.
//
// Suits says whether to try one on a chunk, where the table has `key_count` keys in all. Find gives
// each key its slot or kNoSlot, and returns false only if none got kNoSlot. It takes no notice of
// nulls.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tickset/aggregation/column/column_buffer.h"
#include "tickset/aggregation/storage/record_store.h"

namespace tickset {

// For small keys: an array by key, which is kept in proportion to the number of keys.
class SmallKeysCache {
 public:
  explicit SmallKeysCache(DataType type) : type_(std::move(type)) {}

  bool Suits(const ColumnView& keys, size_t key_count);
  bool Find(const ColumnView& keys, Slot* slots) const;
  void Set(const ColumnView& keys, const Slot* slots);
  void Erase(const ColumnView& keys, size_t key_count);

  size_t MemoryBytes() const { return slots_.capacity() * sizeof(Slot); }

 private:
  DataType type_;
  std::vector<Slot> slots_ = {kNoSlot};  // The last stands for all keys from there up.
  size_t key_limit_ = 0;
};

// For few keys in large ticks: a sparse table that holds the keys themselves, so one pass does.
class FewKeysCache {
 public:
  FewKeysCache(DataType type, uint64_t seed) : type_(std::move(type)), seed_(seed) {}

  bool Suits(const ColumnView& keys, size_t key_count);
  bool Find(const ColumnView& keys, Slot* slots) const;
  void Set(const ColumnView& keys, const Slot* slots);
  void Erase(const ColumnView& keys);

  size_t MemoryBytes() const { return pairs_.capacity() * sizeof(Pair); }

 private:
  // The last two keys that came here.
  struct alignas(32) Pair {
    uint64_t keys[2] = {};
    Slot slots[2] = {kNoSlot, kNoSlot};
  };

  DataType type_;
  uint64_t seed_;
  std::vector<Pair> pairs_;  // None, or a power of two.
};

}  // namespace tickset
