#include "tickset/rowset/internal/tree_check.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"

#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

// Each of these gives the reason, or null if all is well.

const char* BlockFault(const Block& block) {
  if (block.is_full()) return nullptr;
  if (block.count == 0 || block.count >= kBlockKeys) return "a partial block is empty or full";
  if (block.is_array()) {
    if (block.length != block.count || block.count > kMaxArrayValues)
      return "an array has the wrong length";
    const absl::Span<const uint16_t> values = block.values();
    const bool ascends = std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
    return ascends ? nullptr : "an array does not ascend";
  }
  if (block.is_bitmap()) {
    uint16_t ranks[kStripes];
    if (IndexBitmap(block.words(), ranks) != block.count) return "a bitmap has the wrong count";
    if (block.count <= kMaxArrayValues) return "a bitmap is larger than an array would be";
    return std::equal(ranks, ranks + kStripes, block.stripe_ranks()) ? nullptr
                                                                     : "a bitmap's index is stale";
  }
  if (block.length % 2 != 0 || block.runs().size() > kMaxRuns) return "runs have the wrong length";
  uint32_t lowest = 0;
  for (const Run run : block.runs()) {
    if (run.first < lowest || run.last < run.first) return "runs touch or do not ascend";
    lowest = run.last + 2;
  }
  return CountValues(block.runs()) == block.count ? nullptr : "runs have the wrong count";
}

const char* LeafFault(const Leaf& leaf) {
  if (leaf.width == 0 || leaf.width > Leaf::kMaxEntries) return "a leaf has the wrong width";
  for (size_t i = 0; i < leaf.width; ++i) {
    const Entry& entry = leaf.entries()[i];
    if (i > 0 && entry.id < leaf.EndBlock(i - 1)) return "blocks do not ascend";
    if (entry.end_rank <= leaf.RankBefore(i)) return "an entry has no keys";
    if (entry.kind() == BlockKind::kBitmap && leaf.width > 1) return "a bitmap shares its leaf";
    if (entry.kind() == BlockKind::kFull && ValueOf(entry.end_rank - leaf.RankBefore(i)) != 0) {
      return "a full block is not full";
    }
    if (const char* fault = BlockFault(leaf.BlockAt(i))) return fault;
  }
  const size_t last = leaf.width - 1;
  const bool current = leaf.size == leaf.entries()[last].end_rank &&
                       leaf.first_block == leaf.entries()[0].id &&
                       leaf.end_block == leaf.EndBlock(last) && leaf.end_block <= kEndBlock;
  return current ? nullptr : "a leaf's size or bounds are wrong";
}

const char* BranchFault(const Branch& branch) {
  if (branch.width == 0 || branch.width > Branch::kMaxChildren)
    return "a branch has the wrong width";
  for (size_t i = 0; i < branch.width; ++i) {
    const Node& child = *branch.children[i];
    if (child.height + 1 != branch.height) return "the tree is not balanced";
    if (i > 0 && child.first_block < branch.end_blocks[i - 1]) return "children do not ascend";
    if (branch.end_blocks[i] != child.end_block ||
        branch.end_ranks[i] != branch.RankBefore(i) + child.size) {
      return "a branch's index is stale";
    }
  }
  const bool current = branch.size == branch.end_ranks[branch.width - 1] &&
                       branch.first_block == branch.children[0]->first_block &&
                       branch.end_block == branch.end_blocks[branch.width - 1];
  return current ? nullptr : "a branch's size or bounds are wrong";
}

}  // namespace

absl::Status CheckTree(const Node& root) {
  if (const char* fault = root.is_leaf() ? LeafFault(root.leaf()) : BranchFault(root.branch())) {
    return absl::InternalError(
        absl::StrCat(fault, ", in the node from key ", BaseOf(root.first_block)));
  }
  absl::Status status;
  for (size_t i = 0; !root.is_leaf() && i < root.width; ++i)
    status.Update(CheckTree(*root.branch().children[i]));
  return status;
}

}  // namespace tickset::internal
