#include "tickset/rowset/internal/block.h"

#include <algorithm>

#include "tickset/rowset/internal/array_kernels.h"
#include "tickset/rowset/internal/decode_kernels.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {

namespace {

// How many keys or ranges are decoded from a bitmap at a time.
constexpr size_t kDecodeChunk = 1024;

size_t ReadBitmapKeys(const uint64_t* words, RowKey base, Block::Place& place,
                      absl::Span<RowKey> out) {
  uint16_t values[kDecodeChunk + kSlackValues];
  const size_t room = std::min(out.size(), kDecodeChunk);
  const size_t found = DecodeBits(words, place, room + 1, values);
  place = found > room ? values[room] : Block::kEndPlace;
  Widen(values, std::min(found, room), base, out.data());
  return std::min(found, room);
}

size_t ReadBitmapRanges(const uint64_t* words, RowKey base, Block::Place& place,
                        absl::Span<RowRange> out) {
  Run runs[kDecodeChunk + kSlackValues];
  const size_t room = std::min(out.size(), kDecodeChunk);
  const size_t found = DecodeRuns(words, place, room + 1, runs);
  place = found > room ? runs[room].first : Block::kEndPlace;
  Widen(runs, std::min(found, room), base, out.data());
  return std::min(found, room);
}

size_t ReadArrayRanges(absl::Span<const uint16_t> values, RowKey base, Block::Place& place,
                       absl::Span<RowRange> out) {
  size_t n = 0;
  size_t i = place;
  // Each value is written as the start of the next range, and kept only if it starts one.
  for (out[0].first = base + values[i]; n + 1 < out.size() && i + 1 < values.size(); ++i) {
    out[n].last = base + values[i];
    out[n + 1].first = base + values[i + 1];
    n += values[i + 1] != values[i] + 1;
  }
  while (i + 1 < values.size() && values[i + 1] == values[i] + 1) ++i;
  out[n].last = base + values[i];
  place = i + 1 == values.size() ? Block::kEndPlace : i + 1;
  return n + 1;
}

}  // namespace

uint32_t CountValues(absl::Span<const Run> runs) {
  uint16_t beyond_first = 0;  // It cannot overflow, and narrow sums vectorise best.
  for (const Run run : runs) beyond_first += run.last - run.first;
  return beyond_first + runs.size();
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
    const uint32_t stripe = value / 64 / kStripeWords;
    return stripe_ranks()[stripe] +
           RankBit(words() + stripe * kStripeWords, value % (64 * kStripeWords));
  }
  const size_t index = CountBelow(runs(), value);
  if (index == runs().size()) return count;
  return CountValues(runs().first(index)) + std::max(value - runs()[index].first, 0);
}

uint16_t Block::Select(uint32_t rank) const {
  if (is_array()) return values()[rank];
  if (is_bitmap()) {
    const size_t stripe = CountBelow({stripe_ranks(), kStripes}, rank + 1) - 1;
    return stripe * kStripeWords * 64 +
           SelectBit(words() + stripe * kStripeWords, rank - stripe_ranks()[stripe]);
  }
  constexpr size_t kStride = 32;
  absl::Span<const Run> rest = runs();
  for (; rest.size() > kStride; rest.remove_prefix(kStride)) {
    const uint32_t skipped = CountValues({rest.data(), kStride});
    if (rank < skipped) break;
    rank -= skipped;
  }
  const Run* run = rest.data();
  for (; rank >= run->size(); ++run) rank -= run->size();
  return run->first + rank;
}

// A place is an index in an array, a bit in a bitmap, and for runs an index above an offset.
Block::Place Block::Find(uint16_t value) const {
  if (is_bitmap()) {
    uint16_t found[kSlackValues];
    return DecodeBits(words(), value, 1, found) > 0 ? found[0] : kEndPlace;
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
  if (is_bitmap()) return ReadBitmapKeys(words(), base, place, out);
  if (is_array()) {
    const size_t n = std::min<size_t>(out.size(), length - place);
    Widen(values().data() + place, n, base, out.data());
    place = place + n == length ? kEndPlace : place + n;
    return n;
  }
  const size_t n = ExpandRunKeys(runs(), base, place, out);
  if (place >> kBlockBits == runs().size()) place = kEndPlace;
  return n;
}

size_t Block::ReadRanges(RowKey base, Place& place, absl::Span<RowRange> out) const {
  if (is_bitmap()) return ReadBitmapRanges(words(), base, place, out);
  if (is_array()) return ReadArrayRanges(values(), base, place, out);
  const size_t index = place >> kBlockBits;
  const size_t n = std::min(out.size(), runs().size() - index);
  Widen(runs().data() + index, n, base, out.data());
  out[0].first += ValueOf(place);
  place = index + n == runs().size() ? kEndPlace : (index + n) << kBlockBits;
  return n;
}

}  // namespace tickset::internal
