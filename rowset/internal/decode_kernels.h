#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/numeric/bits.h"

#include "tickset/rowset/internal/block.h"
#include "tickset/rowset/internal/cache_line.h"

// Loops that turn the bitmap of one block into values or runs. Outputs need kSlackValues to spare.
namespace tickset::internal {

inline constexpr uint32_t kBlockLines = kBlockWords / kLineWords;

// Some of the 128 cache lines of a block's bitmap.
struct LineSet {
  uint64_t low;
  uint64_t high;

  uint32_t size() const { return absl::popcount(low) + absl::popcount(high); }

  template <typename Visit>
  ABSL_ATTRIBUTE_ALWAYS_INLINE void ForEach(Visit visit) const {
    for (uint64_t bits = low; bits != 0; bits &= bits - 1) visit(absl::countr_zero(bits));
    for (uint64_t bits = high; bits != 0; bits &= bits - 1) visit(64 + absl::countr_zero(bits));
  }
};

inline constexpr LineSet kAllLines = {~uint64_t{0}, ~uint64_t{0}};

// Writes the bits in `lines` to `out` as an array or runs, whichever is better, and returns that
// block, which may be empty. If a bitmap or a full block is better it only says so.
Block PackWords(const uint64_t* words, LineSet lines, uint16_t* out);

// Each decodes from bit `from` until it has `wanted` items or more, or the block ends, and returns
// how many it has. The end of the last run is right only if the block ended.
size_t DecodeBits(const uint64_t* words, uint32_t from, size_t wanted, uint16_t* out);
size_t DecodeRuns(const uint64_t* words, uint32_t from, size_t wanted, Run* out);

}  // namespace tickset::internal
