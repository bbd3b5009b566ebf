#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tickset/aggregation/storage/hash_index.h"
#include "tickset/aggregation/storage/slot_caches.h"
#include "tickset/aggregation/storage/slot_table.h"
#include "tickset/aggregation/storage/stored_column.h"

namespace tickset {

// Finds the slot of a key, which is the cells of any number of columns and lies in the slot's own
// record. Null is a key of its own, -0.0 is 0.0, and all NaNs are one.
//
// It works a chunk at a time and a step at a time, so each step's cache misses overlap: hash and
// prefetch buckets, probe and prefetch records, then compare keys a column at a time.
class KeyIndex {
 public:
  // One view for each column, all of one chunk.
  using Keys = absl::Span<const ColumnView>;

  // A chunk of keys in the one form that is stored, with their hashes.
  struct Prepared {
    std::vector<ColumnBuffer> buffers;
    std::vector<ColumnView> keys;
    uint64_t hashes[kChunkRows];
  };

  // The columns are members of the table's records. Both must outlive the index.
  KeyIndex(std::vector<StoredColumn*> columns, SlotTable& table);

  // Gives a new slot to each key that has none.
  void FindOrAdd(Keys keys, size_t size, Places& out);
  // False if a key is new, and now and then if not. Threads may call it at once, each with its
  // scratch.
  bool FindAll(Keys keys, Prepared& scratch, absl::Span<Slot> slots) const;
  // Of a chunk of one key. It is kNoSlot if there is none.
  Slot Find(Keys key) const;
  void Erase(const Places& places);

  size_t MemoryBytes() const;

 private:
  struct Caches {
    SmallKeysCache small;
    FewKeysCache few;
  };

  void Prepare(Keys keys, size_t size, Prepared& out) const;
  void FindOrAddByHash(Keys keys, size_t size, Places& out);
  bool Compare(const Prepared& chunk, const Places& places, uint8_t* collided) const;
  void Probe(size_t size, Places& out);
  void Store(Places& born, const uint16_t* rows);
  Slot FindExactly(const Prepared& chunk, size_t row) const;
  template <typename Cache>
  void FindOrAddByCache(Cache& cache, const ColumnView& keys, Places& out);

  std::vector<StoredColumn*> columns_;
  SlotTable& table_;
  HashIndex hashes_;
  uint64_t seed_;
  std::optional<Caches> caches_;  // For a key of one integer column.
  ColumnBuffer missed_;
  Prepared chunk_;
};

}  // namespace tickset
