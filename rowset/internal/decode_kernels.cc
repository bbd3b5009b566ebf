#include "tickset/rowset/internal/decode_kernels.h"

#include <bit>

#include "tickset/rowset/internal/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tickset/rowset/internal/decode_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tickset::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Writes `base` plus the index of each set bit, and returns how many.
HWY_INLINE size_t DecodeWord(uint64_t word, uint32_t base, uint16_t* out) {
  const size_t count = std::popcount(word);
#if HWY_TARGET == HWY_AVX3_DL
  // Only this target compresses bytes in one instruction.
  const hn::Full512<uint8_t> bytes;
  const hn::Half<decltype(bytes)> half;
  const hn::Full512<uint16_t> d;
  const auto set = hn::LoadMaskBits(bytes, reinterpret_cast<const uint8_t*>(&word));
  const auto indexes = hn::Compress(hn::Iota(bytes, 0), set);
  const auto bases = hn::Set(d, base);
  hn::StoreU(hn::Add(bases, hn::PromoteTo(d, hn::LowerHalf(half, indexes))), d, out);
  if (count > 32)
    hn::StoreU(hn::Add(bases, hn::PromoteTo(d, hn::UpperHalf(half, indexes))), d, out + 32);
#else
  // Four at a time, so that the loop's length is easier to predict.
  do {
    HWY_UNROLL(4)
    for (int i = 0; i < 4; ++i, word &= word - 1) *out++ = base + std::countr_zero(word);
  } while (word != 0);
#endif
  return count;
}

// Turns edges, which are the starts of runs and of gaps in turn, into the first and last of runs.
HWY_INLINE void EdgesToRuns(uint16_t* edges, size_t size) {
  const hn::CappedTag<uint16_t, 32> d;
  if (hn::Lanes(d) == 1) {
    for (size_t i = 1; i < size; i += 2) --edges[i];
    return;
  }
  const auto odd = hn::And(hn::Iota(d, 0), hn::Set(d, 1));
  for (size_t i = 0; i < size; i += hn::Lanes(d))
    hn::StoreU(hn::Sub(hn::LoadU(d, edges + i), odd), d, edges + i);
}

// The words of a block that are not zero.
struct SparseWords {
  size_t size = 0;
  uint64_t words[kBlockWords + kLineWords];
  uint64_t bases[kBlockWords + kLineWords];
};

HWY_INLINE size_t PackRuns(const SparseWords& sparse, uint16_t* out) {
  size_t n = 0;
  uint64_t open_end = ~uint64_t{0};  // Where the last run ends, if it reached the top of its word.
  for (size_t i = 0; i < sparse.size; ++i) {
    const uint64_t word = sparse.words[i];
    const uint64_t base = sparse.bases[i];
    const uint64_t continues = word & (open_end == base);
    n -= continues;
    n += DecodeWord(word ^ (word << 1 | continues), base, out + n);
    open_end = base + 64 * (word >> 63);
    out[n] = open_end;
    n += word >> 63;
  }
  EdgesToRuns(out, n);
  return n;
}

Block PackWords(const uint64_t* words, LineSet lines, uint16_t* out) {
  const hn::CappedTag<uint64_t, kLineWords> d;
  SparseWords sparse;
  size_t size = 0;
  lines.ForEach([&](size_t line) HWY_ATTR {
    for (size_t i = line * kLineWords; i < (line + 1) * kLineWords; i += hn::Lanes(d)) {
      const auto bits = hn::LoadU(d, words + i);
      const auto used = hn::Ne(bits, hn::Zero(d));
      const auto bases = hn::Add(hn::ShiftLeft<6>(hn::Iota(d, 0)), hn::Set(d, i * 64));
      hn::StoreU(hn::Compress(bits, used), d, sparse.words + size);
      hn::StoreU(hn::Compress(bases, used), d, sparse.bases + size);
      size += hn::CountTrue(d, used);
    }
  });
  sparse.size = size;

  uint32_t count = 0;
  uint32_t runs = 0;
  uint64_t open_end = ~uint64_t{0};
  for (size_t i = 0; i < size; ++i) {
    const uint64_t word = sparse.words[i];
    count += std::popcount(word);
    runs += std::popcount(word & ~(word << 1 | (open_end == sparse.bases[i])));
    open_end = sparse.bases[i] + 64 * (word >> 63);
  }
  Block block = {BestKind(count, runs), count, 0, out};
  if (block.kind == BlockKind::kRuns) block.length = PackRuns(sparse, out);
  if (block.kind == BlockKind::kArray) {
    size_t n = 0;
    for (size_t i = 0; i < size; ++i) n += DecodeWord(sparse.words[i], sparse.bases[i], out + n);
    block.length = n;
  }
  return block;
}

size_t DecodeBits(const uint64_t* words, uint32_t from, size_t wanted, uint16_t* out) {
  size_t n = 0;
  uint64_t mask = ~uint64_t{0} << (from % 64);
  for (size_t i = from / 64; i < kBlockWords && n < wanted; ++i, mask = ~uint64_t{0}) {
    n += DecodeWord(words[i] & mask, i * 64, out + n);
  }
  return n;
}

size_t DecodeRuns(const uint64_t* words, uint32_t from, size_t wanted, Run* out) {
  uint16_t* edges = &out->first;
  size_t n = 0;
  uint64_t mask = ~uint64_t{0} << (from % 64);
  uint64_t carry = 0;
  for (size_t i = from / 64; i < kBlockWords && n + 1 < 2 * wanted; ++i, mask = ~uint64_t{0}) {
    const uint64_t word = words[i] & mask;
    n += DecodeWord(word ^ (word << 1 | carry), i * 64, edges + n);
    carry = word >> 63;
  }
  edges[n] = 0;  // An open run ends at 2^16, which wraps.
  n += carry;
  EdgesToRuns(edges, n);
  return n / 2;
}

}  // namespace tickset::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickset::internal {

HWY_EXPORT(PackWords);
HWY_EXPORT(DecodeBits);
HWY_EXPORT(DecodeRuns);

Block PackWords(const uint64_t* words, LineSet lines, uint16_t* out) {
  return HWY_DYNAMIC_DISPATCH(PackWords)(words, lines, out);
}

size_t DecodeBits(const uint64_t* words, uint32_t from, size_t wanted, uint16_t* out) {
  return HWY_DYNAMIC_DISPATCH(DecodeBits)(words, from, wanted, out);
}

size_t DecodeRuns(const uint64_t* words, uint32_t from, size_t wanted, Run* out) {
  return HWY_DYNAMIC_DISPATCH(DecodeRuns)(words, from, wanted, out);
}

}  // namespace tickset::internal
#endif
