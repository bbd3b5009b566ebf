#include "tickset/rowset/readers.h"

#include <algorithm>

#include "tickset/rowset/row_set.h"

namespace tickset {

using internal::BaseOf;
using internal::Block;

namespace {

// The position at which the range that holds `position` starts. Along a range, and nowhere else,
// a key less its position stays the same.
uint64_t StartOfRange(const RowSet& set, uint64_t position) {
  const uint64_t gaps = *set.Select(position) - position;
  uint64_t low = 0;
  while (low < position) {
    const uint64_t middle = low + (position - low) / 2;
    if (*set.Select(middle) - middle == gaps) {
      position = middle;
    } else {
      low = middle + 1;
    }
  }
  return position;
}

}  // namespace

namespace internal {

ForwardReader::ForwardReader(const RowSet& set) : root_(set.root()), cursor_(root_.get()) {}

RowKey ForwardReader::NextKey() const {
  RowKey key = 0;
  Block::Place place = place_;
  cursor_.block().ReadKeys(BaseOf(cursor_.id()), place, {&key, 1});
  return key;
}

void ForwardReader::Seek(RowKey key) {
  if (done() || key <= NextKey()) return;
  cursor_.Seek(BlockOf(key));
  place_ = 0;
  if (done() || cursor_.id() != BlockOf(key)) return;
  place_ = cursor_.block().Find(ValueOf(key));
  if (place_ == Block::kEndPlace) {
    cursor_.NextBlock();
    place_ = 0;
  }
}

}  // namespace internal

size_t KeyReader::Read(absl::Span<RowKey> out) {
  constexpr size_t kShortArray = internal::Leaf::kShortArray;
  size_t n = 0;
  while (n < out.size() && !done()) {
    const Block block = cursor_.block();
    const RowKey base = BaseOf(cursor_.id());
    if (block.is_array() && block.count <= kShortArray && place_ == 0 &&
        out.size() - n >= kShortArray) {
      for (size_t i = 0; i < kShortArray; ++i) out[n + i] = base + block.values().data()[i];
      n += block.count;
      cursor_.NextEntry();
      continue;
    }
    n += block.ReadKeys(base, place_, out.subspan(n));
    if (place_ != Block::kEndPlace) continue;
    cursor_.NextBlock();
    place_ = 0;
  }
  return n;
}

size_t RangeReader::ReadInBlock(absl::Span<RowRange> out) {
  const size_t n = cursor_.block().ReadRanges(BaseOf(cursor_.id()), place_, out);
  if (place_ == Block::kEndPlace) {
    if (cursor_.full()) out[0].last = BaseOf(cursor_.entry_end()) - 1;
    cursor_.NextEntry();
    place_ = 0;
  }
  return n;
}

size_t RangeReader::Read(absl::Span<RowRange> out) {
  size_t n = 0;
  while (n < out.size() && !done()) {
    n += ReadInBlock(out.subspan(n));
    RowKey& last = out[n - 1].last;
    while (last + 1 == BaseOf(cursor_.id()) && !done() && cursor_.block().Contains(0)) {
      RowRange rest;
      ReadInBlock({&rest, 1});
      last = rest.last;
    }
  }
  return n;
}

namespace internal {

ReverseReader::ReverseReader(const RowSet& set) : root_(set.root()), remaining_(set.size()) {}

void ReverseReader::Seek(RowKey key) {
  if (key < kMaxRowKey) remaining_ = std::min(remaining_, RowSet(root_).Rank(key + 1));
}

}  // namespace internal

size_t ReverseKeyReader::Read(absl::Span<RowKey> out) {
  out = out.subspan(0, remaining_);
  if (out.empty()) return 0;
  remaining_ -= out.size();
  const RowSet set(root_);
  KeyReader reader(set);
  reader.Seek(*set.Select(remaining_));
  reader.Read(out);
  std::ranges::reverse(out);
  return out.size();
}

size_t ReverseRangeReader::Read(absl::Span<RowRange> out) {
  const RowSet set(root_);
  size_t n = 0;
  while (n < out.size() && !done()) {
    // The highest k keys make at most k ranges, of which the lowest may start further down.
    const uint64_t start =
        StartOfRange(set, remaining_ - std::min<uint64_t>(remaining_, out.size() - n));
    const size_t read =
        RangeReader(set.SliceByPosition(start, remaining_ - start)).Read(out.subspan(n));
    std::ranges::reverse(out.subspan(n, read));
    n += read;
    remaining_ = start;
  }
  return n;
}

}  // namespace tickset
