#pragma once

#include <cstddef>
#include <cstdint>

#include "tickset/rowset/internal/block.h"
#include "tickset/rowset/internal/set_op.h"

// Loops over bitmaps held as 64-bit words, lowest bit first.
namespace tickset::internal {

constexpr uint64_t Bit(uint64_t index) { return uint64_t{1} << (index % 64); }

inline bool TestBit(const uint64_t* words, uint64_t index) {
  return (words[index / 64] >> (index % 64) & 1) != 0;
}

// Sets (kOr), flips (kXor) or clears (kAndNot) the bits from `first` to `last`.
template <SetOp op>
void ApplyRange(uint64_t* words, uint64_t first, uint64_t last) {
  const uint64_t head = ~uint64_t{0} << (first % 64);
  const uint64_t tail = ~uint64_t{0} >> (63 - last % 64);
  uint64_t* word = words + first / 64;
  uint64_t* const last_word = words + last / 64;
  if (word == last_word) {
    *word = ApplyOp<op>(*word, head & tail);
    return;
  }
  *word = ApplyOp<op>(*word, head);
  *last_word = ApplyOp<op>(*last_word, tail);
  // Most ranges are short. Two words a step keeps the compiler from calling memset for them.
  for (++word; last_word - word > 2; word += 2) {
    word[0] = ApplyOp<op>(word[0], ~uint64_t{0});
    word[1] = ApplyOp<op>(word[1], ~uint64_t{0});
  }
  if (word < last_word) word[0] = ApplyOp<op>(word[0], ~uint64_t{0});
  if (word + 1 < last_word) word[1] = ApplyOp<op>(word[1], ~uint64_t{0});
}

uint64_t CountBits(const uint64_t* words, size_t size);
// `out` may be either input.
void CombineWords(SetOp op, const uint64_t* left, const uint64_t* right, size_t size,
                  uint64_t* out);

// How many bits are set below `bit`, and which bit has `rank` set bits below it. Both scan.
uint32_t RankBit(const uint64_t* words, uint32_t bit);
uint32_t SelectBit(const uint64_t* words, uint32_t rank);

// The rest work on one block of kBlockWords words.

// Vector stores, where a compiler would expand memset to a slower string instruction.
void ClearWords(uint64_t* words);
// Writes `left op right` to `out`, which may be either, and its index to `stripe_ranks`. Returns
// how many bits are set.
uint32_t CombineBitmaps(SetOp op, const uint64_t* left, const uint64_t* right, uint64_t* out,
                        uint16_t* stripe_ranks);
uint32_t IndexBitmap(const uint64_t* words, uint16_t* stripe_ranks);
uint32_t CountCommonBits(const uint64_t* left, const uint64_t* right);
// Whether the set bits make at most kMaxRuns runs.
bool HasFewRuns(const uint64_t* words);
// The block that starts `offset` bits, from 1 to kMaxValue, before the start of `high`, where `low`
// comes just before `high`.
void ShiftBitmaps(const uint64_t* low, const uint64_t* high, uint32_t offset, uint64_t* out);

// Sets (kOr), flips (kXor) or clears (kAndNot) the bits of the given values.
void ApplyValues(SetOp op, absl::Span<const uint16_t> values, uint64_t* words);
void ApplyRuns(SetOp op, absl::Span<const Run> runs, uint64_t* words);
// Copies the values whose bit equals `keep_set`, and returns how many.
size_t FilterValues(absl::Span<const uint16_t> values, const uint64_t* words, bool keep_set,
                    uint16_t* out);

}  // namespace tickset::internal
