#pragma once

#include <bit>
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
  uint64_t mask = ~uint64_t{0} << (first % 64);
  for (uint64_t i = first / 64; i < last / 64; ++i, mask = ~uint64_t{0}) {
    words[i] = ApplyOp<op>(words[i], mask);
  }
  words[last / 64] = ApplyOp<op>(words[last / 64], mask & ~uint64_t{0} >> (63 - last % 64));
}

// The first bit of a block at or after `from` that equals `set`, or kBlockKeys.
inline uint32_t NextBit(const uint64_t* words, uint32_t from, bool set) {
  const uint64_t flip = set ? 0 : ~uint64_t{0};
  uint64_t mask = ~uint64_t{0} << (from % 64);
  for (uint32_t i = from / 64; i < kBlockWords; ++i, mask = ~uint64_t{0}) {
    if (const uint64_t word = (words[i] ^ flip) & mask) return i * 64 + std::countr_zero(word);
  }
  return kBlockKeys;
}

uint64_t CountBits(const uint64_t* words, size_t size);
uint32_t CountRuns(const uint64_t* words);
uint32_t SelectBit(const uint64_t* words, uint32_t rank);
// `out` may be either input.
void CombineWords(SetOp op, const uint64_t* left, const uint64_t* right, size_t size,
                  uint64_t* out);

}  // namespace tickset::internal
