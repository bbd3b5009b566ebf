#include "tickset/aggregation/bitmaps/id_counts.h"

#include <bit>

#include "tickset/rowset/roaring.h"

namespace tickset::bitmaps {

void PutIds(const RowSet& ids, StateWriter& out) {
  const absl::StatusOr<std::string> bytes = ToRoaring(ids, RoaringWidth::k64);
  bytes.ok() ? out.PutBytes(*bytes) : out.Fail(bytes.status());
}

RowSet TakeIds(StateReader& in) {
  absl::StatusOr<RowSet> ids = FromRoaring(in.TakeBytes(), RoaringWidth::k64);
  return in.Require(ids.ok()) ? *std::move(ids) : RowSet();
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

void IdCounts::Save(StateWriter& out) const {
  PutIds(ids_, out);
  out.PutUnsigned(digits_.size());
  for (const RowSet& digit : digits_) PutIds(digit, out);
}

RowSet IdCounts::Merge(StateReader& in) {
  const RowSet ids = TakeIds(in);
  MergeDigits(in, TakeIds, ids & ids_, digits_);
  RowSet added = ids - ids_;
  ids_ |= added;
  return added;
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
