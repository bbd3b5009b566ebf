#include "tickset/rowset/internal/tree_writer.h"

#include <algorithm>
#include <cstring>

#include "tickset/rowset/internal/array_kernels.h"
#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

bool FitInOneLeaf(size_t width, size_t payload_length, const Leaf& next) {
  return !next.is_bitmap() && width + next.width <= Leaf::kMaxEntries &&
         payload_length + next.payload_length() <= Leaf::kPayloadTarget;
}

bool FitInOneNode(const Node& left, const Node& right) {
  if (left.height != right.height) return false;
  if (!left.is_leaf()) return left.width + right.width <= Branch::kMaxChildren;
  return !left.leaf().is_bitmap() &&
         FitInOneLeaf(left.width, left.leaf().payload_length(), right.leaf());
}

NodePtr JoinBranches(const Branch& left, const Branch& right) {
  NodePtr children[Branch::kMaxChildren];
  std::copy_n(right.children, right.width, std::copy_n(left.children, left.width, children));
  return Branch::Make({children, size_t{left.width} + right.width});
}

}  // namespace

void TreeWriter::AddEntry(BlockId id, BlockKind kind, uint64_t count, size_t length) {
  size_ += count;
  payload_length_ += length;
  entries_[width_++] = {payload_length_, static_cast<uint64_t>(kind), id, size_};
  if (LeafIsFull()) FlushLeaf();
}

void TreeWriter::AppendFull(BlockId first, BlockId end) {
  if (first >= end) return;
  if (width_ > 0 && entries_[width_ - 1].kind() == BlockKind::kFull) {
    Entry& last = entries_[width_ - 1];
    const uint64_t before = width_ > 1 ? entries_[width_ - 2].end_rank : 0;
    if (last.id + BlockOf(size_ - before) == first) {
      last.end_rank = size_ += BaseOf(end - first);
      return;
    }
  }
  AddEntry(first, BlockKind::kFull, BaseOf(end - first), 0);
}

void TreeWriter::AppendBlock(BlockId id, const Block& block) {
  if (block.is_full()) return AppendFull(id, id + 1);
  if (block.is_bitmap()) return AppendWords(id, block.words());
  std::memcpy(values(), block.data, block.length * sizeof(uint16_t));
  AddEntry(id, block.kind, block.count, block.length);
}

void TreeWriter::AppendWords(BlockId id, const uint64_t* bits, LineSet lines) {
  // With most lines in use, counting first is the quicker way to tell a dense block.
  if (lines.size() < kBlockLines * 7 / 8 && TryAppendPacked(id, bits, lines)) return;
  AppendCombinedWords(id, SetOp::kOr, bits, bits);
}

void TreeWriter::AppendCombinedWords(BlockId id, SetOp op, const uint64_t* left,
                                     const uint64_t* right) {
  Leaf& leaf = spare_bitmap();
  CommitBitmap(id, CombineBitmaps(op, left, right, leaf.words(), leaf.stripe_ranks()));
}

void TreeWriter::AppendUntil(Cursor& cursor, BlockId end) {
  while (cursor.id() < end) {
    const Leaf& leaf = cursor.leaf();
    if (cursor.id() == leaf.first_block && leaf.end_block <= end) {
      cursor.Seek(AppendWholeNodes(*cursor.root(), cursor.id(), end));
    } else if (cursor.full()) {
      const BlockId stop = std::min(cursor.entry_end(), end);
      AppendFull(cursor.id(), stop);
      cursor.Seek(stop);
    } else {
      size_t to = cursor.index() + 1;
      while (to < leaf.width && leaf.EndBlock(to) <= end) ++to;
      AppendEntries(leaf, cursor.index(), to);
      cursor.MoveToEntry(to);
    }
  }
}

// Shares the highest node that starts at `first` and ends by `end`, and those of its later siblings
// that do too. Returns where they end.
BlockId TreeWriter::AppendWholeNodes(const Node& root, BlockId first, BlockId end) {
  if (root.first_block == first && root.end_block <= end) {
    AppendNode(root);
    return root.end_block;
  }
  const Branch& branch = root.branch();
  size_t i = branch.Find(first);
  BlockId reached = AppendWholeNodes(*branch.children[i], first, end);
  if (reached < branch.end_blocks[i]) return reached;
  for (++i; i < branch.width && branch.end_blocks[i] <= end; ++i) {
    AppendNode(*branch.children[i]);
    reached = branch.end_blocks[i];
  }
  return reached;
}

void TreeWriter::AppendEntries(const Leaf& leaf, size_t from, size_t to) {
  if (leaf.entries()[from].kind() == BlockKind::kFull) {
    AppendFull(leaf.entries()[from].id, leaf.EndBlock(from));
    ++from;
  }
  while (from < to) {
    // These offsets wrap where they move an entry back.
    const size_t start = leaf.PayloadBefore(from);
    const size_t payload_offset = payload_length_ - start;
    const uint64_t rank_offset = size_ - leaf.RankBefore(from);
    uint16_t* const destination = values();
    do {
      Entry entry = leaf.entries()[from++];
      entry.payload_end = payload_length_ = entry.payload_end + payload_offset;
      entry.end_rank = size_ = entry.end_rank + rank_offset;
      entries_[width_++] = entry;
    } while (from < to && !LeafIsFull());
    std::memcpy(destination, leaf.payload() + start, (values() - destination) * sizeof(uint16_t));
    if (LeafIsFull()) FlushLeaf();
  }
}

void TreeWriter::AppendNode(const Node& node) {
  if (node.is_leaf()) {
    if (width_ == 0 && !open_.empty() && FitInOneNode(*open_.back(), node)) {
      const NodePtr previous = std::move(open_.back());
      open_.pop_back();
      AppendEntries(previous->leaf(), 0, previous->width);
    }
    if (width_ > 0 && FitInOneLeaf(width_, payload_length_, node.leaf())) {
      return AppendEntries(node.leaf(), 0, node.width);
    }
  }
  FlushLeaf();
  Push(NodePtr::Share(&node));
}

Leaf& TreeWriter::spare_bitmap() {
  if (!spare_bitmap_) spare_bitmap_ = Leaf::MakeBitmap();
  return *static_cast<Leaf*>(spare_bitmap_.exclusive());
}

void TreeWriter::CommitValues(BlockId id, size_t count) {
  if (count == 0) return;
  if (count <= kMaxArrayValues) return AddEntry(id, BlockKind::kArray, count, count);
  const auto length = static_cast<uint32_t>(count);
  CopyToWords({BlockKind::kArray, length, length, values()}, words());
  CommitWords(id);
}

void TreeWriter::CommitRuns(BlockId id, size_t run_count) {
  if (run_count == 0) return;
  const absl::Span<const Run> written(runs(), run_count);
  const uint32_t count = CountValues(written);
  switch (BestKind(count, run_count)) {
    case BlockKind::kFull:
      return AppendFull(id, id + 1);
    case BlockKind::kRuns:
      return AddEntry(id, BlockKind::kRuns, count, 2 * run_count);
    case BlockKind::kBitmap:
      CopyToWords(Block::OfRuns(written), words());
      return CommitWords(id);
    case BlockKind::kArray:
      uint16_t expanded[kMaxArrayValues + kSlackValues];
      ExpandRuns(written, expanded);
      return AppendBlock(id, {BlockKind::kArray, count, count, expanded});
  }
}

void TreeWriter::CommitWords(BlockId id) {
  Leaf& leaf = spare_bitmap();
  CommitBitmap(id, IndexBitmap(leaf.words(), leaf.stripe_ranks()));
}

void TreeWriter::CommitBitmap(BlockId id, uint32_t count) {
  if (count == 0) return;
  if (count == kBlockKeys) return AppendFull(id, id + 1);
  Leaf& leaf = spare_bitmap();
  if (count <= kMaxArrayValues && TryAppendPacked(id, leaf.words(), kAllLines)) return;
  if (HasFewRuns(leaf.words())) {
    return AddEntry(id, BlockKind::kRuns, count,
                    2 * DecodeRuns(leaf.words(), 0, kBlockKeys, runs()));
  }
  leaf.SealBitmap(id, count);
  FlushLeaf();
  Push(std::move(spare_bitmap_));
}

bool TreeWriter::TryAppendPacked(BlockId id, const uint64_t* bits, LineSet lines) {
  const Block block = PackWords(bits, lines, values());
  if (block.is_bitmap() || block.is_full()) return false;
  if (block.count > 0) AddEntry(id, block.kind, block.count, block.length);
  return true;
}

void TreeWriter::FlushLeaf() {
  if (width_ == 0) return;
  NodePtr leaf = Leaf::Make({entries_, width_}, payload_);
  width_ = payload_length_ = size_ = 0;
  Push(std::move(leaf));
}

void TreeWriter::Push(NodePtr node) {
  while (!open_.empty() && open_.back()->height < node->height) CloseBranch();
  if (!node->is_leaf() && !open_.empty() && FitInOneNode(*open_.back(), *node)) {
    open_.back() = JoinBranches(open_.back()->branch(), node->branch());
    return;
  }
  if (open_.size() >= Branch::kMaxChildren &&
      open_[open_.size() - Branch::kMaxChildren]->height == node->height) {
    CloseBranch();
  }
  open_.push_back(std::move(node));
}

// Gives the lowest open nodes a parent.
void TreeWriter::CloseBranch() {
  size_t first = open_.size() - 1;
  while (first > 0 && open_[first - 1]->height == open_.back()->height) --first;
  NodePtr branch = Branch::Make(absl::MakeSpan(open_).subspan(first));
  open_.resize(first);
  Push(std::move(branch));
}

NodePtr TreeWriter::Finish() {
  FlushLeaf();
  if (open_.empty()) return {};
  while (open_.size() > 1) CloseBranch();
  NodePtr root = std::move(open_.back());
  open_.pop_back();
  while (!root->is_leaf() && root->width == 1) root = root->branch().children[0];
  return root;
}

}  // namespace tickset::internal
