#include "tickset/rowset/internal/array_kernels.h"

#include <algorithm>
#include <cstring>

#include "tickset/rowset/internal/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tickset/rowset/internal/array_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tickset::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Values = absl::Span<const uint16_t>;
constexpr size_t kMaxLanes = 32;
constexpr hn::CappedTag<uint16_t, kMaxLanes> d;

// Merges a short array into a long one, which it takes a vector at a time. One comparison places a
// short value in the vector, so nothing branches on the data but the step to the next vector. The
// lengths matter only for speed.
template <bool keep_long, bool keep_short, bool keep_common>
class Merger {
 public:
  HWY_INLINE static size_t Merge(Values longer, Values shorter, uint16_t* out) {
    // The long array cannot be read past its end, so its last values are merged from a copy.
    const size_t lanes = hn::Lanes(d);
    const size_t head = longer.size() < 2 * lanes ? 0 : (longer.size() / lanes - 1) * lanes;
    const size_t tail_size = longer.size() - head;
    uint16_t tail[3 * kMaxLanes];
    for (size_t i = 0; i < 3; ++i) hn::StoreU(hn::Set(d, kMaxValue), d, tail + i * lanes);
    std::memcpy(tail, longer.data() + head, tail_size * sizeof(uint16_t));

    constexpr auto kPart = keep_short ? MergePart : FilterPart;
    uint16_t* end = kPart(longer.data(), head, shorter, out);
    end = kPart(tail, tail_size, shorter, end);
    if constexpr (keep_short) end = std::copy(shorter.begin(), shorter.end(), end);
    return end - out;
  }

 private:
  // Where only long values are kept, all the matches of a vector are gathered before it is written.
  HWY_INLINE static uint16_t* FilterPart(const uint16_t* longer, size_t size, Values& shorter,
                                         uint16_t* out) {
    constexpr ptrdiff_t kGroup = 8;
    const uint16_t* next = shorter.begin();
    for (size_t start = 0; start < size && (keep_long || next != shorter.end());
         start += hn::Lanes(d)) {
      const size_t valid = std::min(hn::Lanes(d), size - start);
      const uint16_t last = longer[start + valid - 1];
      if (!keep_long && *next > last) continue;
      const auto vector = hn::LoadU(d, longer + start);
      auto matched = hn::FirstN(d, 0);
      // A group that reaches past this vector is compared again with the next.
      for (; shorter.end() - next >= kGroup; next += kGroup) {
        HWY_UNROLL(8)
        for (ptrdiff_t i = 0; i < kGroup; ++i)
          matched = hn::Or(matched, hn::Eq(vector, hn::Set(d, next[i])));
        if (next[kGroup - 1] > last) break;
      }
      for (; shorter.end() - next < kGroup && next != shorter.end() && *next <= last; ++next) {
        matched = hn::Or(matched, hn::Eq(vector, hn::Set(d, *next)));
      }
      const auto kept = hn::And(keep_long ? hn::Not(matched) : matched, hn::FirstN(d, valid));
      hn::StoreU(hn::Compress(vector, kept), d, out);
      out += hn::CountTrue(d, kept);
    }
    shorter.remove_prefix(next - shorter.begin());
    return out;
  }

  // Takes from `shorter` the values up to the last of `longer`, and returns the end of the output.
  HWY_INLINE static uint16_t* MergePart(const uint16_t* longer, size_t size, Values& shorter,
                                        uint16_t* out) {
    const uint16_t* next = shorter.begin();
    // With keep_long, long value i goes to out[i + offset]. Otherwise it is the output's size.
    ptrdiff_t offset = 0;
    for (size_t start = 0; start < size; start += hn::Lanes(d)) {
      const auto vector = hn::LoadU(d, longer + start);
      if constexpr (keep_long) hn::StoreU(vector, d, out + (start + offset));
      const uint16_t last = longer[std::min(start + hn::Lanes(d), size) - 1];
      for (; next != shorter.end() && *next <= last; ++next) {
        const uint16_t value = *next;
        if constexpr (keep_long) {
          size_t place = start + hn::CountTrue(d, hn::Lt(vector, hn::Set(d, value)));
          const bool common = longer[place] == value;
          out[place + offset] = value;
          place += common;
          offset += (common ? keep_common : keep_short) - common;
          hn::StoreU(hn::LoadU(d, longer + place), d, out + (place + offset));
        } else {
          const bool common = !hn::AllFalse(d, hn::Eq(vector, hn::Set(d, value)));
          out[offset] = value;
          offset += common ? keep_common : keep_short;
        }
      }
    }
    shorter.remove_prefix(next - shorter.begin());
    return out + (keep_long ? size + offset : offset);
  }
};

template <SetOp op>
HWY_INLINE size_t MergeFew(Values left, Values right, uint16_t* out) {
  size_t i = 0;
  size_t j = 0;
  size_t n = 0;
  while (i < left.size() && j < right.size()) {
    const uint16_t a = left[i];
    const uint16_t b = right[j];
    out[n] = std::min(a, b);
    n += ApplyOp<op>(a <= b, b <= a);
    i += a <= b;
    j += b <= a;
  }
  while (KeepsLeft(op) && i < left.size()) out[n++] = left[i++];
  while (KeepsRight(op) && j < right.size()) out[n++] = right[j++];
  return n;
}

size_t CombineArrays(SetOp op, Values left, Values right, uint16_t* out) {
  return WithConstantOp(op, [=]<SetOp kOp>() HWY_ATTR {
    if (left.size() + right.size() <= 8) return MergeFew<kOp>(left, right, out);
    // A difference is quicker with its left side in the vectors, unless that is much the shorter.
    if (left.size() * (kOp == SetOp::kAndNot ? 3 : 1) >= right.size()) {
      return Merger<KeepsLeft(kOp), KeepsRight(kOp), KeepsCommon(kOp)>::Merge(left, right, out);
    }
    return Merger<KeepsRight(kOp), KeepsLeft(kOp), KeepsCommon(kOp)>::Merge(right, left, out);
  });
}

void Widen(const uint16_t* values, size_t size, RowKey base, RowKey* out) {
  const hn::ScalableTag<uint64_t> keys;
  const hn::Rebind<uint32_t, decltype(keys)> middle;
  const hn::Rebind<uint16_t, decltype(keys)> narrow;
  size_t i = 0;
  for (; i + hn::Lanes(keys) <= size; i += hn::Lanes(keys)) {
    const auto wide = hn::PromoteTo(keys, hn::PromoteTo(middle, hn::LoadU(narrow, values + i)));
    hn::StoreU(hn::Add(wide, hn::Set(keys, base)), keys, out + i);
  }
  for (; i < size; ++i) out[i] = base + values[i];
}

void ExpandRuns(absl::Span<const Run> runs, uint16_t* out) {
  const hn::CappedTag<uint16_t, 8> few;
  for (const Run run : runs) {
    for (size_t i = 0; i < run.size(); i += hn::Lanes(few)) {
      hn::StoreU(hn::Add(hn::Iota(few, 0), hn::Set(few, run.first + i)), few, out + i);
    }
    out += run.size();
  }
}

size_t ExpandRunKeys(absl::Span<const Run> runs, RowKey base, Block::Place& place,
                     absl::Span<RowKey> out) {
  const hn::ScalableTag<uint64_t> keys;
  size_t index = place >> kBlockBits;
  size_t offset = ValueOf(place);
  size_t n = 0;
  while (n < out.size() && index < runs.size()) {
    const Run run = runs[index];
    const size_t room = out.size() - n;
    const size_t count = std::min(room, run.size() - offset);
    const RowKey first = base + run.first + offset;
    size_t i = 0;
    for (; i < count && i + hn::Lanes(keys) <= room; i += hn::Lanes(keys)) {
      hn::StoreU(hn::Add(hn::Iota(keys, 0), hn::Set(keys, first + i)), keys, out.data() + n + i);
    }
    for (; i < count; ++i) out[n + i] = first + i;
    n += count;
    offset += count;
    if (offset == run.size()) {
      ++index;
      offset = 0;
    }
  }
  place = index << kBlockBits | offset;
  return n;
}

}  // namespace tickset::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickset::internal {

HWY_EXPORT(CombineArrays);
HWY_EXPORT(Widen);
HWY_EXPORT(ExpandRuns);
HWY_EXPORT(ExpandRunKeys);

size_t CombineArrays(SetOp op, absl::Span<const uint16_t> left, absl::Span<const uint16_t> right,
                     uint16_t* out) {
  return HWY_DYNAMIC_DISPATCH(CombineArrays)(op, left, right, out);
}

void Widen(const uint16_t* values, size_t size, RowKey base, RowKey* out) {
  HWY_DYNAMIC_DISPATCH(Widen)(values, size, base, out);
}

void ExpandRuns(absl::Span<const Run> runs, uint16_t* out) {
  HWY_DYNAMIC_DISPATCH(ExpandRuns)(runs, out);
}

size_t ExpandRunKeys(absl::Span<const Run> runs, RowKey base, Block::Place& place,
                     absl::Span<RowKey> out) {
  return HWY_DYNAMIC_DISPATCH(ExpandRunKeys)(runs, base, place, out);
}

}  // namespace tickset::internal
#endif
