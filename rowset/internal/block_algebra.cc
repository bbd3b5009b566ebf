#include "tickset/rowset/internal/block_algebra.h"

#include "tickset/rowset/internal/array_kernels.h"
#include "tickset/rowset/internal/run_algebra.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

// Writes `array op other`, where `op` is kAnd or kAndNot, and returns how many values that is.
size_t FilterArray(SetOp op, const Block& array, const Block& other, uint16_t* out) {
  if (other.is_array()) return CombineArrays(op, array.values(), other.values(), out);
  if (other.is_bitmap()) return FilterValues(array.values(), other.words(), op == SetOp::kAnd, out);
  return FilterByRuns(array.values(), other.runs(), op == SetOp::kAnd, out);
}

void CombineAsWords(SetOp op, BlockId id, const Block& left, const Block& right, TreeWriter& out) {
  if (right.is_bitmap()) {
    out.AppendCombinedWords(id, op, AsWords(left, out.words()), right.words());
  } else {
    CopyToWords(left, out.words());
    ApplyToWords(op, right, out.words());
    out.CommitWords(id);
  }
}

// The order in which a symmetric operation wants its sides.
int SideOrder(const Block& block) { return block.is_array() ? 0 : block.is_runs() ? 1 : 2; }

// `low` is not after `high` in SideOrder.
void CombineSymmetric(SetOp op, BlockId id, const Block& low, const Block& high, TreeWriter& out) {
  if (op == SetOp::kAnd) {
    if (low.is_array()) return out.CommitValues(id, FilterArray(op, low, high, out.values()));
    if (high.is_runs())
      return out.CommitRuns(id, IntersectRuns(low.runs(), high.runs(), out.runs()));
    return CombineAsWords(op, id, low, high, out);
  }
  if (high.is_array() && low.count + high.count <= kMaxArrayValues) {
    return out.CommitValues(id, CombineArrays(op, low.values(), high.values(), out.values()));
  }
  if (high.is_runs() && op == SetOp::kOr)
    return out.CommitRuns(id, UniteRuns(high.runs(), low, out.runs()));
  CombineAsWords(op, id, high, low, out);
}

}  // namespace

void CombineBlocks(SetOp op, BlockId id, const Block& left, const Block& right, TreeWriter& out) {
  if (op != SetOp::kAndNot) {
    const bool ordered = SideOrder(left) <= SideOrder(right);
    CombineSymmetric(op, id, ordered ? left : right, ordered ? right : left, out);
  } else if (left.is_array()) {
    out.CommitValues(id, FilterArray(op, left, right, out.values()));
  } else if (left.is_runs() && !right.is_bitmap()) {
    out.CommitRuns(id, SubtractFromRuns(left.runs(), right, out.runs()));
  } else {
    CombineAsWords(op, id, left, right, out);
  }
}

uint32_t CountCommon(const Block& left, const Block& right) {
  if (SideOrder(left) > SideOrder(right)) return CountCommon(right, left);
  if (left.is_array()) {
    uint16_t common[kMaxArrayValues + kSlackValues];
    return FilterArray(SetOp::kAnd, left, right, common);
  }
  if (right.is_runs()) {
    Run common[2 * kMaxRuns];
    return CountValues({common, IntersectRuns(left.runs(), right.runs(), common)});
  }
  uint64_t scratch[kBlockWords];
  return CountCommonBits(AsWords(left, scratch), right.words());
}

void CopyToWords(const Block& block, uint64_t* words) {
  if (block.is_bitmap()) {
    CombineWords(SetOp::kOr, block.words(), block.words(), kBlockWords, words);
  } else {
    ClearWords(words);
    ApplyToWords(SetOp::kOr, block, words);
  }
}

const uint64_t* AsWords(const Block& block, uint64_t* scratch) {
  if (block.is_bitmap()) return block.words();
  CopyToWords(block, scratch);
  return scratch;
}

void ApplyToWords(SetOp op, const Block& block, uint64_t* words) {
  if (block.is_bitmap()) return CombineWords(op, words, block.words(), kBlockWords, words);
  if (block.is_array()) return ApplyValues(op, block.values(), words);
  ApplyRuns(op, block.runs(), words);
}

}  // namespace tickset::internal
