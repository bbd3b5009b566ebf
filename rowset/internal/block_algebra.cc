#include "tickset/rowset/internal/block_algebra.h"

#include <algorithm>
#include <cstring>

#include "tickset/rowset/internal/array_kernels.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {

void CombineBlocks(SetOp op, BlockId id, const Block& left, const Block& right, TreeWriter& out) {
  if (left.is_array() && right.is_array()) {
    return out.CommitValues(id, CombineArrays(op, left.values(), right.values(), out.values()));
  }
  uint64_t other[kBlockWords];
  CopyToWords(left, out.words());
  CopyToWords(right, other);
  CombineWords(op, out.words(), other, kBlockWords, out.words());
  out.CommitWords(id);
}

uint32_t CountCommon(const Block& left, const Block& right) {
  if (left.is_array()) {
    return std::ranges::count_if(left.values(), [&](uint16_t v) { return right.Contains(v); });
  }
  uint64_t a[kBlockWords];
  uint64_t b[kBlockWords];
  CopyToWords(left, a);
  CopyToWords(right, b);
  CombineWords(SetOp::kAnd, a, b, kBlockWords, a);
  return CountBits(a, kBlockWords);
}

void CopyToWords(const Block& block, uint64_t* words) {
  if (block.is_bitmap()) {
    std::memcpy(words, block.words(), kBlockWords * sizeof(uint64_t));
  } else {
    std::fill_n(words, kBlockWords, 0);
    ApplyToWords(SetOp::kOr, block, words);
  }
}

void ApplyToWords(SetOp op, const Block& block, uint64_t* words) {
  if (block.is_bitmap()) return CombineWords(op, words, block.words(), kBlockWords, words);
  WithConstantOp(op, [&]<SetOp kOp>() {
    if (block.is_array()) {
      for (const uint16_t v : block.values()) words[v / 64] = ApplyOp<kOp>(words[v / 64], Bit(v));
    } else {
      for (const Run run : block.runs()) ApplyRange<kOp>(words, run.first, run.last);
    }
  });
}

}  // namespace tickset::internal
