#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/types/span.h"

#include "tickset/rowset/internal/block.h"
#include "tickset/rowset/internal/cache_line.h"

// A RowSet is a B+tree of reference-counted nodes, which are never changed while shared.
namespace tickset::internal {

struct Leaf;
struct Branch;

struct Node {
  mutable std::atomic<uint32_t> references = 1;
  uint16_t height = 0;  // 0 for a leaf.
  uint16_t width = 0;   // Entries of a leaf or children of a branch; at least 1.
  uint64_t size = 0;    // Keys.
  BlockId first_block = 0;
  BlockId end_block = 0;  // One past the last.

  bool is_leaf() const { return height == 0; }
  const Leaf& leaf() const;
  const Branch& branch() const;
};

// Shares ownership of a node. Null stands for the empty set.
class NodePtr {
 public:
  NodePtr() = default;
  NodePtr(const NodePtr& other) : node_(other.node_) { Retain(); }
  NodePtr(NodePtr&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  NodePtr& operator=(NodePtr other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~NodePtr() {
    if (node_ != nullptr) Release(node_);
  }

  // Takes over the one reference that a new node starts with.
  static NodePtr Adopt(const Node* node) { return NodePtr(node); }
  static NodePtr Share(const Node* node) {
    NodePtr shared(node);
    shared.Retain();
    return shared;
  }

  const Node* get() const { return node_; }
  const Node* operator->() const { return node_; }
  const Node& operator*() const { return *node_; }
  explicit operator bool() const { return node_ != nullptr; }

  // The node, if nobody else can see it through another pointer; else null.
  Node* exclusive() const {
    return node_->references.load(std::memory_order_acquire) == 1 ? const_cast<Node*>(node_)
                                                                  : nullptr;
  }

 private:
  explicit NodePtr(const Node* node) : node_(node) {}
  void Retain() const {
    if (node_ != nullptr) node_->references.fetch_add(1, std::memory_order_relaxed);
  }
  static void Release(const Node* node);

  const Node* node_ = nullptr;
};

// One block of a leaf, or any number of consecutive full blocks.
struct Entry {
  uint64_t payload_end : 15;  // In 16-bit units, from the start of the leaf's payload.
  uint64_t kind_bits : 2;
  uint64_t id : 47;
  uint64_t end_rank;  // The leaf's keys up to and including this entry.

  BlockKind kind() const { return static_cast<BlockKind>(kind_bits); }
};

// One allocation: this header, `width` entries, then their arrays and runs end to end. So a sparse
// set does not pay an allocation for each block. A bitmap has a leaf to itself.
struct Leaf : Node {
  static constexpr size_t kMaxEntries = 64;
  // A leaf takes no further entry once its payload has this many 16-bit units.
  static constexpr size_t kPayloadTarget = 1024;
  // This many values can be read from the start of any array, so short ones need no loop.
  static constexpr size_t kShortArray = 8;

  static NodePtr Make(absl::Span<const Entry> entries, const uint16_t* payload);
  // The caller fills the words and then calls SealBitmap.
  static NodePtr MakeBitmap();
  void SealBitmap(BlockId id, uint32_t count);
  NodePtr CloneBitmap() const;

  const Entry* entries() const { return reinterpret_cast<const Entry*>(this + 1); }
  Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
  const uint16_t* payload() const { return reinterpret_cast<const uint16_t*>(entries() + width); }
  size_t payload_length() const { return entries()[width - 1].payload_end; }
  bool is_bitmap() const { return entries()[0].kind() == BlockKind::kBitmap; }
  // They start at the first cache line that leaves room for the entry and the stripe ranks.
  const uint64_t* words() const {
    return AtCacheLine(reinterpret_cast<const uint64_t*>(entries() + 1) + kStripes / 4);
  }
  uint64_t* words() { return const_cast<uint64_t*>(std::as_const(*this).words()); }
  uint16_t* stripe_ranks() { return reinterpret_cast<uint16_t*>(words()) - kStripes; }

  uint64_t RankBefore(size_t i) const { return i == 0 ? 0 : entries()[i - 1].end_rank; }
  size_t PayloadBefore(size_t i) const { return i == 0 ? 0 : entries()[i - 1].payload_end; }
  BlockId EndBlock(size_t i) const {
    return entries()[i].id + BlockOf(entries()[i].end_rank - RankBefore(i) + kMaxValue);
  }
  Block BlockAt(size_t i) const {
    const Entry& entry = entries()[i];
    if (entry.kind() == BlockKind::kFull) return Block::Full();
    const auto count = static_cast<uint32_t>(entry.end_rank - RankBefore(i));
    if (entry.kind() == BlockKind::kBitmap) return {BlockKind::kBitmap, count, 0, words()};
    const size_t start = PayloadBefore(i);
    return {entry.kind(), count, static_cast<uint32_t>(entry.payload_end - start),
            payload() + start};
  }
  // The first entry that ends after block `id`, or `width`.
  size_t Find(BlockId id) const {
    const size_t i = CountBefore(entries(), width, [=](const Entry& e) { return e.id <= id; });
    return i - (i > 0 && EndBlock(i - 1) > id);
  }
  size_t AllocatedBytes() const;
};

struct Branch : Node {
  static constexpr size_t kMaxChildren = 32;

  // Moves from `children`, which are ascending and of one height.
  static NodePtr Make(absl::Span<NodePtr> children);

  NodePtr Clone() const;
  // Brings the counts and bounds up to date after child `i` has changed.
  void Refresh(size_t i);

  uint64_t RankBefore(size_t i) const { return i == 0 ? 0 : end_ranks[i - 1]; }
  // The first child that ends after block `id`, or `width`.
  size_t Find(BlockId id) const {
    return CountBefore(end_blocks, width, [=](BlockId end) { return end <= id; });
  }

  BlockId end_blocks[kMaxChildren];
  uint64_t end_ranks[kMaxChildren];
  NodePtr children[kMaxChildren];
};

inline const Leaf& Node::leaf() const { return static_cast<const Leaf&>(*this); }
inline const Branch& Node::branch() const { return static_cast<const Branch&>(*this); }

}  // namespace tickset::internal
