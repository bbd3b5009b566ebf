#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {

uint64_t CountBits(const uint64_t* words, size_t size) {
  uint64_t count = 0;
  for (size_t i = 0; i < size; ++i) count += std::popcount(words[i]);
  return count;
}

uint32_t CountRuns(const uint64_t* words) {
  uint32_t runs = 0;
  uint64_t carry = 0;
  for (size_t i = 0; i < kBlockWords; carry = words[i++] >> 63) {
    runs += std::popcount(words[i] & ~(words[i] << 1 | carry));
  }
  return runs;
}

uint32_t SelectBit(const uint64_t* words, uint32_t rank) {
  uint32_t i = 0;
  for (; rank >= static_cast<uint32_t>(std::popcount(words[i])); ++i)
    rank -= std::popcount(words[i]);
  uint64_t word = words[i];
  for (; rank > 0; --rank) word &= word - 1;
  return i * 64 + std::countr_zero(word);
}

void CombineWords(SetOp op, const uint64_t* left, const uint64_t* right, size_t size,
                  uint64_t* out) {
  WithConstantOp(op, [&]<SetOp kOp>() {
    for (size_t i = 0; i < size; ++i) out[i] = ApplyOp<kOp>(left[i], right[i]);
  });
}

}  // namespace tickset::internal
