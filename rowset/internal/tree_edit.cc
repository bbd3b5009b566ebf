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
  return Combine(add ? SetOp::kOr : SetOp::kAndNot, node, *LeafOfKey(key));
}

bool TryFlipBit(Leaf& leaf, RowKey key, bool add) {
  const int growth = add ? 1 : -1;
  const uint64_t count = leaf.size + growth;
  if (!leaf.is_bitmap() || leaf.first_block != BlockOf(key) ||
      BestKind(count, count) != BlockKind::kBitmap) {
    return false;
  }
  const uint32_t word = ValueOf(key) / 64;
  leaf.words()[word] ^= Bit(key);
  for (uint32_t stripe = word / kStripeWords + 1; stripe < kStripes; ++stripe)
    leaf.stripe_ranks()[stripe] += growth;
  leaf.SealBitmap(leaf.first_block, count);
  return true;
}

// Fails, with the keys unchanged, if the leaf would have to split or might join a neighbour.
bool TryFlipOnPath(NodePtr& node, RowKey key, bool add) {
  if (node->is_leaf()) {
    Node* exclusive = node.exclusive();
    if (exclusive != nullptr && TryFlipBit(*static_cast<Leaf*>(exclusive), key, add)) return true;
    NodePtr flipped = Flipped(*node, key, add);
    if (!flipped || !flipped->is_leaf() || flipped->width < node->width) return false;
    node = std::move(flipped);
    return true;
  }
  if (node.exclusive() == nullptr) node = node->branch().Clone();
  Branch& branch = *static_cast<Branch*>(node.exclusive());
  const size_t i = std::min<size_t>(branch.Find(BlockOf(key)), branch.width - 1);
  if (!TryFlipOnPath(branch.children[i], key, add)) return false;
  branch.Refresh(i);
  return true;
}

}  // namespace

void FlipKey(NodePtr& root, RowKey key, bool add) {
  if (!root) {
    root = LeafOfKey(key);
  } else if (!TryFlipOnPath(root, key, add)) {
    root = Flipped(*root, key, add);
  }
}

}  // namespace tickset::internal
