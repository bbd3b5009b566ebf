#pragma once

#include <cstdint>
#include <vector>

#include "tickset/rowset/row_set.h"

namespace tickset::bitmaps {

// How many times each id has been added. The counts are binary, with one set for each digit, so
// they compress as the ids do, and adding a whole set of ids is a few operations on sets.
class IdCounts {
 public:
  // Those with a count above zero.
  const RowSet& ids() const { return ids_; }

  // These return the ids that are new to ids(), or that leave it. What is removed must be there.
  bool Add(RowKey id);
  RowSet Add(const RowSet& ids);
  bool Remove(RowKey id);
  RowSet Remove(const RowSet& ids);

  // The ids counted `most` times, where none is counted more.
  RowSet CountedFully(uint64_t most) const;

  size_t HeapBytes() const;

 private:
  void DropEmptyDigits();

  RowSet ids_;
  // Of each count less one, lowest first. An id that is never repeated is in none.
  std::vector<RowSet> digits_;
};

// Adds `id` if it is absent and removes it if not. Returns whether it was absent.
bool Toggle(RowSet& set, RowKey id);

inline size_t HeapBytesOf(const RowSet& set) { return set.MemoryBytes() - sizeof(set); }

}  // namespace tickset::bitmaps
