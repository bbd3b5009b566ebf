#pragma once

#include <cstdint>
#include <vector>

#include "tickset/rowset/row_set.h"

namespace tickset::bitmaps {

// In how many of some sets each id is. The counts are binary, with one set for each digit, so
// they compress as the ids do, and adding a whole set of ids is a few operations on sets.
class IdCounts {
 public:
  // Those with a count above zero.
  const RowSet& ids() const { return ids_; }

  // These return the ids that are new to ids(), or that leave it. What is removed must be there.
  RowSet Add(const RowSet& ids);
  RowSet Remove(const RowSet& ids);

  // The ids counted `most` times, where none is counted more.
  RowSet CountedFully(uint64_t most) const;

  size_t HeapBytes() const;

 private:
  RowSet ids_;
  // Of each count less one, lowest first. An id that is never repeated is in none.
  std::vector<RowSet> digits_;
};

inline size_t HeapBytesOf(const RowSet& set) { return set.MemoryBytes() - sizeof(set); }

}  // namespace tickset::bitmaps
