#include "tickset/rowset/readers.h"

#include "tickset/rowset/row_set.h"

namespace tickset {

using internal::BaseOf;
using internal::Block;
using internal::BlockOf;
using internal::ValueOf;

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
  size_t n = 0;
  while (n < out.size() && !done()) {
    n += cursor_.block().ReadKeys(BaseOf(cursor_.id()), place_, out.subspan(n));
    if (place_ != Block::kEndPlace) break;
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

}  // namespace tickset
