#include "tickset/rowset/two_bit_map.h"

#include <algorithm>

#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset {

absl::StatusOr<TwoBitMap> TwoBitMap::Make(uint64_t size) {
  if (absl::Status status = internal::CheckBitmapSize(size); !status.ok()) return status;
  return TwoBitMap(size);
}

uint64_t TwoBitMap::Matches(size_t i, Seen seen) const {
  const uint64_t* pair = words_.data() + 2 * i;
  if (seen == Seen::kOnce) return pair[0] & ~pair[1];
  if (seen == Seen::kMany) return pair[1];
  return ~pair[0] & (i < size_ / 64 ? ~uint64_t{0} : internal::Bit(size_) - 1);
}

absl::StatusOr<Seen> TwoBitMap::Get(uint64_t value) const {
  if (value >= size_) return internal::OutsideBitmap(value, size_);
  for (const Seen seen : {Seen::kOnce, Seen::kMany}) {
    if ((Matches(value / 64, seen) & internal::Bit(value)) != 0) return seen;
  }
  return Seen::kNever;
}

uint64_t TwoBitMap::Count(Seen seen) const {
  const size_t pairs = words_.size() / 2;
  uint64_t count = 0;
  uint64_t chunk[internal::kBlockWords];
  for (size_t start = 0; start < pairs; start += std::size(chunk)) {
    const size_t n = std::min(std::size(chunk), pairs - start);
    for (size_t i = 0; i < n; ++i) chunk[i] = Matches(start + i, seen);
    count += internal::CountBits(chunk, n);
  }
  return count;
}

RowSet TwoBitMap::ToRowSet(Seen seen) const {
  return RowSet(
      internal::TreeOfWords(words_.size() / 2, [&](size_t i) { return Matches(i, seen); }));
}

}  // namespace tickset
