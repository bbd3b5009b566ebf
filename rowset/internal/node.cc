#include "tickset/rowset/internal/node.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "tickset/rowset/internal/block_algebra.h"

namespace tickset::internal {
namespace {

constexpr size_t LeafBytes(size_t entries, size_t payload_length) {
  return sizeof(Leaf) + entries * sizeof(Entry) +
         (payload_length + Leaf::kShortArray) * sizeof(uint16_t);
}

// Aligning by hand is several times quicker than the aligned operator new.
constexpr size_t kBitmapLeafBytes = LeafBytes(1, kStripes) + 56 + kBlockWords * sizeof(uint64_t);

}  // namespace

void NodePtr::Release(const Node* node) {
  // A sole owner can skip the locked instruction.
  if (node->references.load(std::memory_order_acquire) != 1 &&
      node->references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (node->is_leaf()) {
    ::operator delete(const_cast<Node*>(node));
  } else {
    delete &node->branch();
  }
}

NodePtr Leaf::Make(absl::Span<const Entry> entries, const uint16_t* payload) {
  const size_t payload_length = entries.back().payload_end;
  Leaf* leaf = new (::operator new(LeafBytes(entries.size(), payload_length))) Leaf;
  leaf->width = entries.size();
  std::memcpy(leaf->entries(), entries.data(), entries.size() * sizeof(Entry));
  std::memcpy(leaf->entries() + entries.size(), payload, payload_length * sizeof(uint16_t));
  leaf->size = entries.back().end_rank;
  leaf->first_block = entries.front().id;
  leaf->end_block = leaf->EndBlock(entries.size() - 1);
  return NodePtr::Adopt(leaf);
}

NodePtr Leaf::MakeBitmap() { return NodePtr::Adopt(new (::operator new(kBitmapLeafBytes)) Leaf); }

void Leaf::SealBitmap(BlockId id, uint32_t count) {
  width = 1;
  size = count;
  first_block = id;
  end_block = id + 1;
  entries()[0] = {0, static_cast<uint64_t>(BlockKind::kBitmap), id, count};
}

NodePtr Leaf::CloneBitmap() const {
  NodePtr node = MakeBitmap();
  Leaf& clone = *static_cast<Leaf*>(node.exclusive());
  const Block block = {BlockKind::kBitmap, static_cast<uint32_t>(size), 0, words()};
  std::copy_n(block.stripe_ranks(), kStripes, clone.stripe_ranks());
  CopyToWords(block, clone.words());
  clone.SealBitmap(first_block, size);
  return node;
}

size_t Leaf::AllocatedBytes() const {
  return is_bitmap() ? kBitmapLeafBytes : LeafBytes(width, payload_length());
}

NodePtr Branch::Make(absl::Span<NodePtr> children) {
  auto* branch = new Branch;
  branch->height = children.front()->height + 1;
  branch->width = children.size();
  branch->first_block = children.front()->first_block;
  branch->end_block = children.back()->end_block;
  for (size_t i = 0; i < children.size(); ++i) {
    branch->size += children[i]->size;
    branch->end_ranks[i] = branch->size;
    branch->end_blocks[i] = children[i]->end_block;
    branch->children[i] = std::move(children[i]);
  }
  return NodePtr::Adopt(branch);
}

NodePtr Branch::Clone() const {
  NodePtr copies[kMaxChildren];
  std::copy_n(children, width, copies);
  return Make({copies, width});
}

void Branch::Refresh(size_t i) {
  const uint64_t growth = RankBefore(i) + children[i]->size - end_ranks[i];  // Wraps to shrink.
  for (size_t later = i; later < width; ++later) end_ranks[later] += growth;
  size += growth;
  end_blocks[i] = children[i]->end_block;
  end_block = end_blocks[width - 1];
  if (i == 0) first_block = children[0]->first_block;
}

}  // namespace tickset::internal
