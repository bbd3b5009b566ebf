#pragma once

#include <cstddef>

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// Walks the non-empty blocks of a tree in ascending order. It borrows the tree.
class Cursor {
 public:
  Cursor() = default;
  // Starts at the first block at or after `from`. `root` may be null.
  explicit Cursor(const Node* root, BlockId from = 0) : root_(root) {
    if (root != nullptr) Descend(from);
  }

  bool done() const { return id_ == kEndBlock; }
  // kEndBlock when done.
  BlockId id() const { return id_; }
  Block block() const { return leaf_->BlockAt(index_); }
  bool full() const { return leaf_->entries()[index_].kind() == BlockKind::kFull; }
  // One past the current entry: id() + 1, unless this is a stretch of full blocks.
  BlockId entry_end() const { return leaf_->EndBlock(index_); }

  const Node* root() const { return root_; }
  const Leaf& leaf() const { return *leaf_; }
  size_t index() const { return index_; }

  void NextEntry() { MoveToEntry(index_ + 1); }
  // A later entry of this leaf, or one past its last.
  void MoveToEntry(size_t index) {
    index_ = index;
    if (index_ < leaf_->width) {
      id_ = leaf_->entries()[index_].id;
    } else {
      NextLeaf();
    }
  }
  void NextBlock() {
    if (full() && id_ + 1 < entry_end()) {
      ++id_;
    } else {
      NextEntry();
    }
  }
  void NextLeaf();
  // Moves to the first block at or after `id`, and never back.
  void Seek(BlockId id) {
    if (id > id_) SeekAhead(id);
  }

 private:
  void SeekAhead(BlockId id);
  void Descend(BlockId id);
  void SeekInLeaf(BlockId id);

  const Node* root_ = nullptr;
  // Only the lowest branch is remembered. Leaving it is rare enough to start again from the root.
  const Branch* parent_ = nullptr;
  const Leaf* leaf_ = nullptr;
  uint32_t child_ = 0;
  uint32_t index_ = 0;
  BlockId id_ = kEndBlock;
};

}  // namespace tickset::internal
