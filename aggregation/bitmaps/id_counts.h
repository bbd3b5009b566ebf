#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "tickset/aggregation/state_codec.h"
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

  void Save(StateWriter& out) const;
  // Returns the ids that are new to ids().
  RowSet Merge(StateReader& in);

  // The ids counted `most` times, where none is counted more.
  RowSet CountedFully(uint64_t most) const;

  size_t HeapBytes() const;

 private:
  RowSet ids_;
  // Of each count less one, lowest first. An id that is never repeated is in none.
  std::vector<RowSet> digits_;
};

void PutIds(const RowSet& ids, StateWriter& out);
RowSet TakeIds(StateReader& in);

// Adds to counts that are held as binary digits, lowest first: those that `take_digit` reads from
// `in`, and one for each id in `carry`.
template <typename Set>
void MergeDigits(StateReader& in, Set (*take_digit)(StateReader&), Set carry,
                 std::vector<Set>& digits) {
  const size_t saved = in.TakeUnsigned(std::bit_width(static_cast<uint64_t>(in.rows())));
  for (size_t i = 0; i < saved || !(carry == Set()); ++i) {
    if (i == digits.size()) digits.emplace_back();
    const Set more = i < saved ? take_digit(in) : Set();
    const Set odd = more ^ carry;
    carry = (more & carry) | (odd & digits[i]);
    digits[i] ^= odd;
  }
}

inline size_t HeapBytesOf(const RowSet& set) { return set.MemoryBytes() - sizeof(set); }

}  // namespace tickset::bitmaps
