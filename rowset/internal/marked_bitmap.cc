#include "tickset/rowset/internal/marked_bitmap.h"

#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/simd_targets.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tickset/rowset/internal/marked_bitmap.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tickset::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// How many of `keys` count up by one from the first.
HWY_INLINE size_t RunLength(absl::Span<const uint32_t> keys) {
  const hn::ScalableTag<uint32_t> d;
  size_t n = 0;
  for (; n + hn::Lanes(d) <= keys.size(); n += hn::Lanes(d)) {
    const auto expected = hn::Add(hn::Iota(d, 0), hn::Set(d, keys[0] + n));
    const intptr_t broken = hn::FindFirstTrue(d, hn::Ne(hn::LoadU(d, keys.data() + n), expected));
    if (broken >= 0) return n + broken;
  }
  while (n < keys.size() && keys[n] == keys[0] + n) ++n;
  return n;
}

// Calls `set_one` for each key below `limit`, except that runs are set a word at a time.
template <typename SetOne>
HWY_INLINE void SetEach(const MarkedBitmap& bitmap, absl::Span<const uint32_t> keys, uint32_t limit,
                        SetOne set_one) {
  constexpr size_t kGroup = 16;
  const hn::CappedTag<uint32_t, kGroup> d;
  while (!keys.empty()) {
    size_t checked = keys.size();
    if (HWY_LIKELY(keys.size() >= kGroup)) {
      auto highest = hn::Zero(d);
      for (size_t i = 0; i < kGroup; i += hn::Lanes(d))
        highest = hn::Max(highest, hn::LoadU(d, keys.data() + i));
      const bool may_be_run = keys[kGroup - 1] - keys[0] == kGroup - 1;
      if (HWY_LIKELY(!may_be_run && hn::AllTrue(d, hn::Lt(highest, hn::Set(d, limit))))) {
        HWY_UNROLL(16)
        for (size_t i = 0; i < kGroup; ++i) set_one(keys[i]);
        keys.remove_prefix(kGroup);
        continue;
      }
      const size_t length = RunLength(keys);
      if (length >= kGroup && keys[0] + length <= limit) {
        bitmap.SetRange(keys[0], keys[0] + length - 1);
        keys.remove_prefix(length);
        continue;
      }
      checked = std::max(length, kGroup);
    }
    for (const uint32_t key : keys.first(checked)) {
      if (key < limit) set_one(key);
    }
    keys.remove_prefix(checked);
  }
}

// One bit for each of 64 bytes, which are then cleared.
HWY_INLINE uint64_t TakeBytes(uint8_t* bytes) {
  const hn::CappedTag<uint8_t, 64> d;
  uint64_t word = 0;
  HWY_UNROLL(4)
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Ne(hn::LoadU(d, bytes + i), hn::Zero(d)),
                      reinterpret_cast<uint8_t*>(&bits));
    hn::StoreU(hn::Zero(d), d, bytes + i);
    word |= bits << i;
  }
  return word;
}

// In a small bitmap keys keep hitting the same word, and each waits for the last. Bytes do not.
constexpr uint32_t kMaxByteKeys = 1 << 15;

HWY_NOINLINE void SetThroughBytes(const MarkedBitmap& bitmap, absl::Span<const uint32_t> keys,
                                  uint32_t limit) {
  alignas(64) uint8_t bytes[kMaxByteKeys];
  std::fill_n(bytes, (limit + 63) / 64 * 64, 0);
  SetEach(bitmap, keys, limit, [&](uint32_t key) HWY_ATTR { bytes[key] = 1; });
  for (uint32_t key = 0; key < limit; key += 64) bitmap.words()[key / 64] |= TakeBytes(bytes + key);
}

void SetKeysBelow(const MarkedBitmap& target, absl::Span<const uint32_t> keys, uint32_t limit) {
  const MarkedBitmap bitmap = target;  // A local copy stays in registers.
  if (limit == 0) return;
  if (keys.size() < limit / 128) {
    return SetEach(target, keys, limit, [&](uint32_t key) HWY_ATTR { bitmap.Set(key); });
  }
  // With several keys a line, reading every line back costs less than marking each key.
  bitmap.MarkRange(0, limit - 1);
  if (limit <= kMaxByteKeys && keys.size() >= 256 + limit / 4)
    return SetThroughBytes(target, keys, limit);
  // Setting bits through bytes of the words spreads hot neighbours, which then wait less.
  static_assert(std::endian::native == std::endian::little);
  SetEach(target, keys, limit,
          [bytes = reinterpret_cast<uint8_t*>(bitmap.words())](uint32_t key)
              HWY_ATTR { bytes[key / 8] |= 1U << (key % 8); });
}

HWY_INLINE LineSet TakeMarks(uint8_t* marks) { return {TakeBytes(marks), TakeBytes(marks + 64)}; }

HWY_INLINE void DrainBlock(BlockId id, uint64_t* words, LineSet lines, absl::Span<Cursor> excluded,
                           TreeWriter& out) {
  for (Cursor& cursor : excluded) {
    cursor.Seek(id);
    if (cursor.id() == id) ApplyToWords(SetOp::kAndNot, cursor.block(), words);
  }
  out.AppendWords(id, words, lines);
  const hn::CappedTag<uint64_t, kLineWords> d;
  lines.ForEach([&](size_t line) HWY_ATTR {
    for (size_t i = 0; i < kLineWords; i += hn::Lanes(d))
      hn::StoreU(hn::Zero(d), d, words + line * kLineWords + i);
  });
}

// Drains up to 128 regions. Each pointer is to the first of them, whose first block is `first`.
void DrainRegions(BlockId first, uint8_t* regions, uint8_t* blocks, uint8_t* lines, uint64_t* words,
                  absl::Span<Cursor> excluded, TreeWriter& out) {
  TakeMarks(regions).ForEach([&](size_t region) HWY_ATTR {
    TakeMarks(blocks + region * kBlockLines).ForEach([&](size_t block) HWY_ATTR {
      const size_t i = region * kBlockLines + block;
      DrainBlock(first + i, words + i * kBlockWords, TakeMarks(lines + i * kBlockLines), excluded,
                 out);
    });
  });
}

}  // namespace tickset::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickset::internal {
namespace {

// Each mark stands over this many of the level below, and each level is padded to a multiple.
constexpr size_t kFanOut = kBlockLines;

constexpr size_t Groups(size_t marks) { return (marks + kFanOut - 1) / kFanOut; }

}  // namespace

HWY_EXPORT(SetKeysBelow);
HWY_EXPORT(DrainRegions);

size_t MarkedBitmap::WordsFor(size_t blocks) {
  return blocks * kBlockWords +
         (blocks + Groups(blocks) + Groups(Groups(blocks))) * kFanOut / sizeof(uint64_t);
}

MarkedBitmap::MarkedBitmap(uint64_t* memory, size_t blocks)
    : words_(memory),
      lines_(reinterpret_cast<Mark*>(words_ + blocks * kBlockWords)),
      blocks_(lines_ + blocks * kFanOut),
      regions_(blocks_ + Groups(blocks) * kFanOut),
      block_count_(blocks) {}

void MarkedBitmap::MarkRange(RowKey first, RowKey last) const {
  const auto mark = [=](Mark* marks, int bits) {
    // Most ranges are short enough to need no loop.
    marks[first >> bits] = marks[last >> bits] = Mark::kSet;
    if ((last >> bits) - (first >> bits) > 1)
      std::fill(marks + (first >> bits), marks + (last >> bits), Mark::kSet);
  };
  mark(lines_, kLineBits);
  mark(blocks_, kBlockBits);
  mark(regions_, kRegionBits);
}

void MarkedBitmap::SetRange(RowKey first, RowKey last) const {
  ApplyRange<SetOp::kOr>(words_, first, last);
  MarkRange(first, last);
}

void MarkedBitmap::SetKeys(absl::Span<const uint32_t> keys, uint32_t limit) const {
  HWY_DYNAMIC_DISPATCH(SetKeysBelow)(*this, keys, limit);
}

NodePtr MarkedBitmap::Drain(absl::Span<const Node* const> excluded) const {
  absl::InlinedVector<Cursor, 4> cursors;
  for (const Node* root : excluded) {
    if (root != nullptr) cursors.emplace_back(root);
  }
  const auto bytes = [](Mark* marks) { return reinterpret_cast<uint8_t*>(marks); };
  TreeWriter out;
  for (BlockId id = 0; id < block_count_; id += kFanOut * kFanOut) {
    HWY_DYNAMIC_DISPATCH(DrainRegions)(id, bytes(regions_ + id / kFanOut), bytes(blocks_ + id),
                                       bytes(lines_ + id * kFanOut), words_ + id * kBlockWords,
                                       absl::MakeSpan(cursors), out);
  }
  return out.Finish();
}

}  // namespace tickset::internal
#endif
