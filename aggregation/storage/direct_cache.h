#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tickset/aggregation/column/column_buffer.h"
#include "tickset/aggregation/storage/record_store.h"

namespace tickset {

// The slots of small integer keys, in an array by key, to spare them the hash index. It is only
// ever a cache, and is kept in proportion to the number of keys.
class DirectCache {
 public:
  explicit DirectCache(DataType type) : type_(std::move(type)) {}

  // Whether a chunk of keys is likely to be small enough, where the table has `key_count` in all.
  bool Suits(const ColumnView& keys, size_t key_count);
  // Gives each key its slot or kNoSlot. It lists the rows of the latter, and returns how many.
  size_t Find(const ColumnView& keys, Slot* slots, uint16_t* missed_rows) const;
  void Set(const ColumnView& keys, const Slot* slots);
  void Erase(const ColumnView& keys, size_t key_count);

  size_t MemoryBytes() const { return slots_.capacity() * sizeof(Slot); }

 private:
  DataType type_;
  std::vector<Slot> slots_ = {kNoSlot};  // The last stands for all keys from there up.
  size_t key_limit_ = 0;
};

}  // namespace tickset
