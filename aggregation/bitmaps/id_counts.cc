#include "tickset/aggregation/bitmaps/id_counts.h"

#include <bit>

namespace tickset::bitmaps {

RowSet IdCounts::Add(const RowSet& ids) {
  RowSet carry = ids & ids_;
  RowSet added = ids - carry;
  ids_ |= added;
  for (size_t i = 0; !carry.empty(); ++i) {
    if (i == digits_.size()) digits_.emplace_back();
    digits_[i] ^= carry;
    carry -= digits_[i];
  }
  return added;
}

RowSet IdCounts::Remove(const RowSet& ids) {
  RowSet leaving = ids;
  for (const RowSet& digit : digits_) leaving -= digit;
  ids_ -= leaving;
  RowSet borrow = ids - leaving;
  for (size_t i = 0; !borrow.empty(); ++i) {
    digits_[i] ^= borrow;
    borrow &= digits_[i];
  }
  while (!digits_.empty() && digits_.back().empty()) digits_.pop_back();
  return leaving;
}

// A count with all the one-digits of the greatest is the greatest. The highest digit comes first,
// since it holds only ids that are in over half of the rows.
RowSet IdCounts::CountedFully(uint64_t most) const {
  const uint64_t repeats = most - 1;
  if (repeats == 0) return ids_;
  if (static_cast<size_t>(std::bit_width(repeats)) != digits_.size()) return {};
  RowSet full = digits_.back();
  for (size_t i = digits_.size() - 1; i-- > 0;) {
    if ((repeats >> i & 1) != 0) full &= digits_[i];
  }
  return full;
}

size_t IdCounts::HeapBytes() const {
  size_t bytes = HeapBytesOf(ids_);
  for (const RowSet& digit : digits_) bytes += digit.MemoryBytes();
  return bytes;
}

}  // namespace tickset::bitmaps
