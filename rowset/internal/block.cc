#include "tickset/rowset/internal/block.h"

#include <algorithm>
#include <bit>

#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {

uint16_t Block::First() const {
  if (is_bitmap()) return NextBit(words(), 0, true);
  return is_array() ? values().front() : runs().front().first;
}

uint16_t Block::Last() const {
  if (is_bitmap()) return Select(count - 1);
  return is_array() ? values().back() : runs().back().last;
}

bool Block::Contains(uint16_t value) const {
  if (is_bitmap()) return TestBit(words(), value);
  if (is_array()) {
    const size_t index = CountBelow(values(), value);
    return index < length && values()[index] == value;
  }
  const size_t index = CountBelow(runs(), value);
  return index < runs().size() && runs()[index].first <= value;
}

uint32_t Block::Rank(uint16_t value) const {
  if (is_array()) return CountBelow(values(), value);
  if (is_bitmap()) {
    const uint64_t partial = words()[value / 64] & (Bit(value) - 1);
    return CountBits(words(), value / 64) + std::popcount(partial);
  }
  uint32_t rank = 0;
  for (const Run run : runs()) {
    if (run.last >= value) return rank + std::max(value - run.first, 0);
    rank += run.size();
  }
  return rank;
}

uint16_t Block::Select(uint32_t rank) const {
  if (is_array()) return values()[rank];
  if (is_bitmap()) return SelectBit(words(), rank);
  const Run* run = runs().data();
  for (; rank >= run->size(); ++run) rank -= run->size();
  return run->first + rank;
}

// A place is an index in an array, a bit in a bitmap, and for runs an index above an offset.
Block::Place Block::Find(uint16_t value) const {
  if (is_bitmap()) {
    const uint32_t bit = NextBit(words(), value, true);
    return bit < kBlockKeys ? bit : kEndPlace;
  }
  if (is_array()) {
    const size_t index = CountBelow(values(), value);
    return index < length ? index : kEndPlace;
  }
  const size_t index = CountBelow(runs(), value);
  if (index == runs().size()) return kEndPlace;
  return index << kBlockBits | std::max(value - runs()[index].first, 0);
}

size_t Block::ReadKeys(RowKey base, Place& place, absl::Span<RowKey> out) const {
  size_t n = 0;
  if (is_array()) {
    n = std::min<size_t>(out.size(), length - place);
    const uint16_t* from = values().data() + place;
    for (size_t i = 0; i < n; ++i) out[i] = base + from[i];
    place = place + n == length ? kEndPlace : place + n;
  } else if (is_bitmap()) {
    uint32_t bit = NextBit(words(), place, true);
    for (; n < out.size() && bit < kBlockKeys; bit = NextBit(words(), bit + 1, true)) {
      out[n++] = base + bit;
    }
    place = bit < kBlockKeys ? bit : kEndPlace;
  } else {
    size_t index = place >> kBlockBits;
    uint32_t offset = ValueOf(place);
    while (n < out.size() && index < runs().size()) {
      const Run run = runs()[index];
      const size_t take = std::min<size_t>(out.size() - n, run.size() - offset);
      const RowKey first = base + run.first + offset;
      for (size_t i = 0; i < take; ++i) out[n + i] = first + i;
      n += take;
      offset += take;
      if (offset == run.size()) ++index, offset = 0;
    }
    place = index == runs().size() ? kEndPlace : index << kBlockBits | offset;
  }
  return n;
}

size_t Block::ReadRanges(RowKey base, Place& place, absl::Span<RowRange> out) const {
  size_t n = 0;
  if (is_array()) {
    const uint16_t* from = values().data();
    size_t i = place;
    for (; i < length && n < out.size(); ++i) {
      const RowKey first = base + from[i];
      while (i + 1 < length && from[i + 1] == from[i] + 1) ++i;
      out[n++] = {first, base + from[i]};
    }
    place = i == length ? kEndPlace : i;
  } else if (is_bitmap()) {
    uint32_t bit = NextBit(words(), place, true);
    while (n < out.size() && bit < kBlockKeys) {
      const uint32_t end = NextBit(words(), bit, false);
      out[n++] = {base + bit, base + end - 1};
      bit = NextBit(words(), end, true);
    }
    place = bit < kBlockKeys ? bit : kEndPlace;
  } else {
    const absl::Span<const Run> rest = runs().subspan(place >> kBlockBits);
    n = std::min(out.size(), rest.size());
    for (size_t i = 0; i < n; ++i) out[i] = {base + rest[i].first, base + rest[i].last};
    out[0].first += ValueOf(place);
    place = n == rest.size() ? kEndPlace : ((place >> kBlockBits) + n) << kBlockBits;
  }
  return n;
}

}  // namespace tickset::internal
