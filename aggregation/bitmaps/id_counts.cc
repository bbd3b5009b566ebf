#include "tickset/aggregation/bitmaps/id_counts.h"

#include <bit>

namespace tickset::bitmaps {

bool Toggle(RowSet& set, RowKey id) {
  const uint64_t size = set.size();
  set.Insert(id).IgnoreError();  // Ids are valid keys.
  if (set.size() != size) return true;
  set.Erase(id);
  return false;
}

bool IdCounts::Add(RowKey id) {
  if (!ids_.Contains(id)) return Toggle(ids_, id);
  for (RowSet& digit : digits_) {
    if (Toggle(digit, id)) return false;
  }
  Toggle(digits_.emplace_back(), id);
  return false;
}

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

bool IdCounts::Remove(RowKey id) {
  for (size_t lowest = 0; lowest < digits_.size(); ++lowest) {
    if (!digits_[lowest].Contains(id)) continue;
    for (size_t i = 0; i <= lowest; ++i) Toggle(digits_[i], id);
    DropEmptyDigits();
    return false;
  }
  ids_.Erase(id);
  return true;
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
  DropEmptyDigits();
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

void IdCounts::DropEmptyDigits() {
  while (!digits_.empty() && digits_.back().empty()) digits_.pop_back();
}

}  // namespace tickset::bitmaps
