#include "tickset/rowset/internal/word_kernels.h"

#include <bit>

#include "tickset/rowset/internal/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tickset/rowset/internal/word_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tickset::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using WordTag = hn::CappedTag<uint64_t, 8>;
using Words = hn::Vec<WordTag>;
constexpr WordTag d;

template <SetOp op>
HWY_INLINE Words Apply(const uint64_t* left, const uint64_t* right) {
  const Words a = hn::LoadU(d, left);
  const Words b = hn::LoadU(d, right);
  if constexpr (op == SetOp::kAnd) return hn::And(a, b);
  if constexpr (op == SetOp::kOr) return hn::Or(a, b);
  if constexpr (op == SetOp::kXor) return hn::Xor(a, b);
  if constexpr (op == SetOp::kAndNot) return hn::AndNot(b, a);
}

HWY_INLINE uint64_t Sum(Words counts) { return hn::GetLane(hn::SumOfLanes(d, counts)); }

uint64_t CountBits(const uint64_t* words, size_t size) {
  Words counts = hn::Zero(d);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) {
    counts = hn::Add(counts, hn::PopulationCount(hn::LoadU(d, words + i)));
  }
  uint64_t count = Sum(counts);
  for (; i < size; ++i) count += std::popcount(words[i]);
  return count;
}

void CombineWords(SetOp op, const uint64_t* left, const uint64_t* right, size_t size,
                  uint64_t* out) {
  WithConstantOp(op, [=]<SetOp kOp>() HWY_ATTR {
    size_t i = 0;
    for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d))
      hn::StoreU(Apply<kOp>(left + i, right + i), d, out + i);
    for (; i < size; ++i) out[i] = ApplyOp<kOp>(left[i], right[i]);
  });
}

uint32_t RankBit(const uint64_t* words, uint32_t bit) {
  return CountBits(words, bit / 64) + std::popcount(words[bit / 64] & (Bit(bit) - 1));
}

uint32_t SelectBit(const uint64_t* words, uint32_t rank) {
  uint32_t i = 0;
  for (uint32_t count = 0; rank >= (count = std::popcount(words[i])); ++i) rank -= count;
  uint32_t bit = 0;
  for (uint32_t width = 32; width > 0; width /= 2) {
    const uint32_t count = std::popcount(words[i] >> bit & (Bit(width) - 1));
    const uint32_t beyond = -static_cast<uint32_t>(rank >= count);
    rank -= count & beyond;
    bit += width & beyond;
  }
  return i * 64 + bit;
}

void ClearWords(uint64_t* words) {
  HWY_UNROLL(4)
  for (size_t i = 0; i < kBlockWords; i += hn::Lanes(d)) hn::StoreU(hn::Zero(d), d, words + i);
}

// Counts the bits of `produce(i)` for each vector of a block.
template <typename Produce>
HWY_INLINE uint32_t CountStripes(uint16_t* stripe_ranks, Produce produce) {
  uint32_t count = 0;
  for (size_t stripe = 0; stripe < kStripes; ++stripe) {
    stripe_ranks[stripe] = count;
    Words counts = hn::Zero(d);
    HWY_UNROLL(8)
    for (size_t i = 0; i < kStripeWords; i += hn::Lanes(d)) {
      counts = hn::Add(counts, hn::PopulationCount(produce(stripe * kStripeWords + i)));
    }
    count += Sum(counts);
  }
  return count;
}

uint32_t CombineBitmaps(SetOp op, const uint64_t* left, const uint64_t* right, uint64_t* out,
                        uint16_t* stripe_ranks) {
  return WithConstantOp(op, [=]<SetOp kOp>() HWY_ATTR {
    return CountStripes(stripe_ranks, [=](size_t i) HWY_ATTR {
      const Words result = Apply<kOp>(left + i, right + i);
      hn::StoreU(result, d, out + i);
      return result;
    });
  });
}

uint32_t IndexBitmap(const uint64_t* words, uint16_t* stripe_ranks) {
  return CountStripes(stripe_ranks, [=](size_t i) HWY_ATTR { return hn::LoadU(d, words + i); });
}

uint32_t CountCommonBits(const uint64_t* left, const uint64_t* right) {
  uint16_t unused[kStripes];
  return CountStripes(unused,
                      [=](size_t i) HWY_ATTR { return Apply<SetOp::kAnd>(left + i, right + i); });
}

bool HasFewRuns(const uint64_t* words) {
  // Counts where runs end. That takes the next word too, so the last vector is done apart.
  const size_t tail = kBlockWords - hn::Lanes(d);
  uint64_t runs = 0;
  for (size_t i = 0; i < tail && runs <= kMaxRuns;) {
    Words counts = hn::Zero(d);
    for (const size_t end = HWY_MIN(i + kStripeWords, tail); i < end; i += hn::Lanes(d)) {
      const Words bits = hn::LoadU(d, words + i);
      const Words next =
          hn::Or(hn::ShiftRight<1>(bits), hn::ShiftLeft<63>(hn::LoadU(d, words + i + 1)));
      counts = hn::Add(counts, hn::PopulationCount(hn::AndNot(next, bits)));
    }
    runs += Sum(counts);
  }
  for (size_t i = tail; i < kBlockWords; ++i) runs += std::popcount(words[i] & ~(words[i] >> 1));
  return runs <= kMaxRuns;
}

// Two steps, because a shift by all 64 bits is undefined.
HWY_INLINE uint64_t Funnel(uint64_t low, uint64_t high, int shift) {
  return low >> shift | high << 1 << (63 - shift);
}

HWY_INLINE void FunnelWords(const uint64_t* from, size_t size, int shift, uint64_t* out) {
  size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) {
    const Words low = hn::ShiftRightSame(hn::LoadU(d, from + i), shift);
    const Words high = hn::ShiftLeftSame(hn::ShiftLeft<1>(hn::LoadU(d, from + i + 1)), 63 - shift);
    hn::StoreU(hn::Or(low, high), d, out + i);
  }
  for (; i < size; ++i) out[i] = Funnel(from[i], from[i + 1], shift);
}

void ShiftBitmaps(const uint64_t* low, const uint64_t* high, uint32_t offset, uint64_t* out) {
  const size_t skipped = (kBlockKeys - offset) / 64;
  const int shift = (kBlockKeys - offset) % 64;
  const size_t seam = kBlockWords - 1 - skipped;
  FunnelWords(low + skipped, seam, shift, out);
  out[seam] = Funnel(low[kBlockWords - 1], high[0], shift);
  FunnelWords(high, skipped, shift, out + seam + 1);
}

// The scalar loops below are here to get each CPU's own shift instructions.

void ApplyValues(SetOp op, absl::Span<const uint16_t> values, uint64_t* words) {
  WithConstantOp(op, [=]<SetOp kOp>() HWY_ATTR {
    const auto apply = [=](uint64_t v)
                           HWY_ATTR { words[v / 64] = ApplyOp<kOp>(words[v / 64], Bit(v)); };
    // Neighbours often share a word and would wait for each other, so four far parts take turns.
    const size_t part = values.size() / 4;
    for (size_t i = 0; i < part; ++i) {
      apply(values[i]);
      apply(values[i + part]);
      apply(values[i + 2 * part]);
      apply(values[i + 3 * part]);
    }
    for (size_t i = 4 * part; i < values.size(); ++i) apply(values[i]);
  });
}

void ApplyRuns(SetOp op, absl::Span<const Run> runs, uint64_t* words) {
  WithConstantOp(op, [=]<SetOp kOp>() HWY_ATTR {
    for (const Run run : runs) ApplyRange<kOp>(words, run.first, run.last);
  });
}

size_t FilterValues(absl::Span<const uint16_t> values, const uint64_t* words, bool keep_set,
                    uint16_t* out) {
  const uint64_t flip = keep_set ? 0 : 1;
  size_t n = 0;
  HWY_UNROLL(4)
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t value = values[i];
    out[n] = value;
    n += (words[value / 64] >> (value % 64) & 1) ^ flip;
  }
  return n;
}

}  // namespace tickset::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickset::internal {

HWY_EXPORT(CountBits);
HWY_EXPORT(CombineWords);
HWY_EXPORT(RankBit);
HWY_EXPORT(SelectBit);
HWY_EXPORT(ClearWords);
HWY_EXPORT(CombineBitmaps);
HWY_EXPORT(IndexBitmap);
HWY_EXPORT(CountCommonBits);
HWY_EXPORT(HasFewRuns);
HWY_EXPORT(ShiftBitmaps);
HWY_EXPORT(ApplyValues);
HWY_EXPORT(ApplyRuns);
HWY_EXPORT(FilterValues);

uint64_t CountBits(const uint64_t* words, size_t size) {
  return HWY_DYNAMIC_DISPATCH(CountBits)(words, size);
}

void CombineWords(SetOp op, const uint64_t* left, const uint64_t* right, size_t size,
                  uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(CombineWords)(op, left, right, size, out);
}

uint32_t RankBit(const uint64_t* words, uint32_t bit) {
  return HWY_DYNAMIC_DISPATCH(RankBit)(words, bit);
}

uint32_t SelectBit(const uint64_t* words, uint32_t rank) {
  return HWY_DYNAMIC_DISPATCH(SelectBit)(words, rank);
}

void ClearWords(uint64_t* words) { HWY_DYNAMIC_DISPATCH(ClearWords)(words); }

uint32_t CombineBitmaps(SetOp op, const uint64_t* left, const uint64_t* right, uint64_t* out,
                        uint16_t* stripe_ranks) {
  return HWY_DYNAMIC_DISPATCH(CombineBitmaps)(op, left, right, out, stripe_ranks);
}

uint32_t IndexBitmap(const uint64_t* words, uint16_t* stripe_ranks) {
  return HWY_DYNAMIC_DISPATCH(IndexBitmap)(words, stripe_ranks);
}

uint32_t CountCommonBits(const uint64_t* left, const uint64_t* right) {
  return HWY_DYNAMIC_DISPATCH(CountCommonBits)(left, right);
}

bool HasFewRuns(const uint64_t* words) { return HWY_DYNAMIC_DISPATCH(HasFewRuns)(words); }

void ShiftBitmaps(const uint64_t* low, const uint64_t* high, uint32_t offset, uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(ShiftBitmaps)(low, high, offset, out);
}

void ApplyValues(SetOp op, absl::Span<const uint16_t> values, uint64_t* words) {
  HWY_DYNAMIC_DISPATCH(ApplyValues)(op, values, words);
}

void ApplyRuns(SetOp op, absl::Span<const Run> runs, uint64_t* words) {
  HWY_DYNAMIC_DISPATCH(ApplyRuns)(op, runs, words);
}

size_t FilterValues(absl::Span<const uint16_t> values, const uint64_t* words, bool keep_set,
                    uint16_t* out) {
  return HWY_DYNAMIC_DISPATCH(FilterValues)(values, words, keep_set, out);
}

}  // namespace tickset::internal
#endif
