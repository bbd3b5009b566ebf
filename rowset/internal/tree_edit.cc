#include "tickset/rowset/internal/tree_edit.h"

#include <algorithm>

#include "tickset/rowset/internal/tree_algebra.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

NodePtr LeafOfKey(RowKey key) {
  const Entry entry = {1, static_cast<uint64_t>(BlockKind::kArray), BlockOf(key), 1};
  const uint16_t value = ValueOf(key);
  return Leaf::Make({&entry, 1}, &value);
}

NodePtr Flipped(const Node& node, RowKey key, bool add) {
  return Combine(add ? SetOp::kOr : SetOp::kAndNot, Cursor(&node), Cursor(LeafOfKey(key).get()));
}

// Calls `edit` on the leaf where block `id` belongs, having made the branches above it exclusive.
// `edit` returns false if it left the leaf alone.
template <typename Edit>
bool EditLeaf(NodePtr& node, BlockId id, Edit edit) {
  if (node->is_leaf()) return edit(node);
  if (node.exclusive() == nullptr) node = node->branch().Clone();
  Branch& branch = *static_cast<Branch*>(node.exclusive());
  const size_t i = std::min<size_t>(branch.Find(id), branch.width - 1);
  if (!EditLeaf(branch.children[i], id, edit)) return false;
  branch.Refresh(i);
  return true;
}

// Fails unless the leaf is the bitmap of block `id` and is sure to remain a bitmap.
bool TryEditBitmap(NodePtr& node, BlockId id, absl::Span<const uint16_t> values, bool add) {
  const uint32_t extreme = add ? node->size + values.size() : node->size - values.size();
  if (!node->leaf().is_bitmap() || node->first_block != id || extreme <= kMaxArrayValues ||
      extreme >= kBlockKeys) {
    return false;
  }
  if (node.exclusive() == nullptr) node = node->leaf().CloneBitmap();
  Leaf& leaf = *static_cast<Leaf*>(node.exclusive());
  uint64_t* words = leaf.words();
  uint16_t* ranks = leaf.stripe_ranks();
  uint32_t count = leaf.size;
  for (const uint16_t value : values) {
    const int16_t growth = add - TestBit(words, value);
    const uint16_t stripe = value / 64 / kStripeWords;
    words[value / 64] ^= growth != 0 ? Bit(value) : 0;
    for (uint16_t i = 0; i < kStripes; ++i) ranks[i] += i > stripe ? growth : 0;
    count += growth;
  }
  leaf.SealBitmap(id, count);
  return true;
}

// Fails if the leaf would have to split or might join a neighbour.
bool TryFlipInLeaf(NodePtr& leaf, RowKey key, bool add) {
  if (TryEditBitmap(leaf, BlockOf(key), {ValueOf(key)}, add)) return true;
  NodePtr flipped = Flipped(*leaf, key, add);
  if (!flipped || !flipped->is_leaf() || flipped->width < leaf->width) return false;
  leaf = std::move(flipped);
  return true;
}

}  // namespace

void FlipKey(NodePtr& root, RowKey key, bool add) {
  if (!root) {
    root = LeafOfKey(key);
  } else if (!EditLeaf(root, BlockOf(key),
                       [=](NodePtr& leaf) { return TryFlipInLeaf(leaf, key, add); })) {
    root = Flipped(*root, key, add);
  }
}

void ApplyChanges(NodePtr& root, const Node& changes, bool add) {
  constexpr uint32_t kFewValues = 64;  // Past this, counting the bitmap afresh is quicker.
  Cursor cursor(&changes);
  for (; !cursor.done(); cursor.NextEntry()) {
    const BlockId id = cursor.id();
    const Block block = cursor.block();
    if (!block.is_array() || block.count > kFewValues) break;
    const Cursor target(root.get(), id);
    if (target.id() != id || !target.leaf().is_bitmap()) break;
    if (!EditLeaf(root, id,
                  [&](NodePtr& leaf) { return TryEditBitmap(leaf, id, block.values(), add); }))
      break;
  }
  if (!cursor.done()) root = Combine(add ? SetOp::kOr : SetOp::kAndNot, Cursor(root.get()), cursor);
}

}  // namespace tickset::internal
