#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "tickset/rowset/row_key.h"

namespace tickset::internal {

// The key space is cut into blocks of 2^16 keys. A key is a block id and a 16-bit value.
using BlockId = uint64_t;

inline constexpr int kBlockBits = 16;
inline constexpr uint32_t kBlockKeys = 1U << kBlockBits;
inline constexpr uint32_t kMaxValue = kBlockKeys - 1;
inline constexpr uint32_t kBlockWords = kBlockKeys / 64;
inline constexpr BlockId kEndBlock = (kMaxRowKey >> kBlockBits) + 1;

// A longer array would be larger than a bitmap. Runs give way a little sooner, as they are slower.
inline constexpr uint32_t kMaxArrayValues = 4096;
inline constexpr uint32_t kMaxRuns = 1536;

// The words of a bitmap block follow an index of how many bits are set before each stripe.
inline constexpr uint32_t kStripes = 16;
inline constexpr uint32_t kStripeWords = kBlockWords / kStripes;

// Kernels write whole vectors, so an output buffer has this many values to spare.
inline constexpr uint32_t kSlackValues = 128;

constexpr BlockId BlockOf(RowKey key) { return key >> kBlockBits; }
constexpr uint16_t ValueOf(RowKey key) { return static_cast<uint16_t>(key); }
constexpr RowKey BaseOf(BlockId id) { return id << kBlockBits; }

struct Run {
  uint16_t first;
  uint16_t last;

  uint32_t size() const { return last - first + 1U; }
};

enum class BlockKind : uint8_t {
  kArray,   // Ascending values.
  kRuns,    // Ascending runs that do not touch.
  kBitmap,  // kBlockWords words.
  kFull,    // Every value. It also reads as one run.
};

// The smallest form for `count` values that make `runs` runs.
constexpr BlockKind BestKind(uint32_t count, uint32_t runs) {
  if (count == kBlockKeys) return BlockKind::kFull;
  if (2 * runs < count && runs <= kMaxRuns) return BlockKind::kRuns;
  return count <= kMaxArrayValues ? BlockKind::kArray : BlockKind::kBitmap;
}

inline constexpr Run kWholeBlock = {0, kMaxValue};

// How many values `runs` hold.
uint32_t CountValues(absl::Span<const Run> runs);

// A borrowed view of the values of one block. Those in a tree are never empty.
struct Block {
  BlockKind kind;
  uint32_t count;   // Of values.
  uint32_t length;  // Of `data` in 16-bit units, for an array or runs.
  const void* data;

  static Block Full() { return {BlockKind::kFull, kBlockKeys, 2, &kWholeBlock}; }
  static Block OfRuns(absl::Span<const Run> runs) {
    return {BlockKind::kRuns, CountValues(runs), static_cast<uint32_t>(2 * runs.size()),
            runs.data()};
  }

  bool is_array() const { return kind == BlockKind::kArray; }
  bool is_runs() const { return !is_array() && !is_bitmap(); }
  bool is_bitmap() const { return kind == BlockKind::kBitmap; }
  bool is_full() const { return kind == BlockKind::kFull; }

  absl::Span<const uint16_t> values() const { return {static_cast<const uint16_t*>(data), length}; }
  absl::Span<const Run> runs() const { return {static_cast<const Run*>(data), length / 2}; }
  const uint64_t* words() const { return static_cast<const uint64_t*>(data); }
  const uint16_t* stripe_ranks() const { return static_cast<const uint16_t*>(data) - kStripes; }

  bool Contains(uint16_t value) const;
  // How many values are below `value`.
  uint32_t Rank(uint16_t value) const;
  // Needs rank < count.
  uint16_t Select(uint32_t rank) const;

  // A place to read from, whose meaning depends on the kind. Reading starts at 0.
  using Place = uint32_t;
  static constexpr Place kEndPlace = ~Place{0};

  // The place of the first value at or above `value`, or kEndPlace.
  Place Find(uint16_t value) const;
  // Each writes at least one item to `out`, which must have room for one, and may use the rest as
  // scratch. It moves `place` on, to kEndPlace after the last value.
  size_t ReadKeys(RowKey base, Place& place, absl::Span<RowKey> out) const;
  size_t ReadRanges(RowKey base, Place& place, absl::Span<RowRange> out) const;
};

// How many leading elements satisfy `before`. Unlike std::partition_point, it does not branch on
// the data.
template <typename T, typename Before>
size_t CountBefore(const T* sorted, size_t size, Before before) {
  if (size == 0) return 0;
  size_t low = 0;
  while (size > 1) {
    const size_t half = size / 2;
    low += half & -static_cast<size_t>(before(sorted[low + half - 1]));
    size -= half;
  }
  return low + before(sorted[low]);
}

inline size_t CountBelow(absl::Span<const uint16_t> values, uint32_t limit) {
  return CountBefore(values.data(), values.size(), [=](uint16_t value) { return value < limit; });
}

// How many runs lie wholly below `limit`.
inline size_t CountBelow(absl::Span<const Run> runs, uint32_t limit) {
  return CountBefore(runs.data(), runs.size(), [=](Run run) { return run.last < limit; });
}

}  // namespace tickset::internal
