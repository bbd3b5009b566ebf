#include "tickset/rowset/internal/cursor.h"

#include <algorithm>

namespace tickset::internal {

void Cursor::NextLeaf() {
  if (parent_ == nullptr || ++child_ == parent_->width) return Descend(leaf_->end_block);
  leaf_ = &parent_->children[child_]->leaf();
  index_ = 0;
  id_ = leaf_->first_block;
}

void Cursor::SeekAhead(BlockId id) {
  if (id < leaf_->end_block) {
    // Most seeks are short.
    if (index_ + 1 < leaf_->width && leaf_->entries()[index_ + 1].id >= id && !full()) {
      return NextEntry();
    }
    SeekInLeaf(id);
  } else if (id == leaf_->end_block) {
    NextLeaf();
  } else {
    Descend(id);
  }
}

void Cursor::Descend(BlockId id) {
  if (id >= root_->end_block) {
    id_ = kEndBlock;
    return;
  }
  const Node* node = root_;
  while (!node->is_leaf()) {
    parent_ = &node->branch();
    child_ = id <= node->first_block ? 0 : parent_->Find(id);
    node = parent_->children[child_].get();
  }
  leaf_ = &node->leaf();
  SeekInLeaf(id);
}

void Cursor::SeekInLeaf(BlockId id) {
  index_ = id <= leaf_->first_block ? 0 : leaf_->Find(id);
  id_ = std::max<BlockId>(id, leaf_->entries()[index_].id);
}

}  // namespace tickset::internal
