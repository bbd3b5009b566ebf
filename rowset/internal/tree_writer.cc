#include "tickset/rowset/internal/tree_writer.h"

#include <algorithm>
#include <cstring>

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
  if (width_ == Leaf::kMaxEntries || payload_length_ >= Leaf::kPayloadTarget) FlushLeaf();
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
  if (block.is_bitmap()) {
    CopyToWords(block, words());
    return CommitWords(id);
  }
  std::memcpy(values(), block.data, block.length * sizeof(uint16_t));
  AddEntry(id, block.kind, block.count, block.length);
}

void TreeWriter::AppendUntil(Cursor& cursor, BlockId end) {
  if (cursor.id() >= end) return;
  const Leaf& leaf = cursor.leaf();
  AppendSlice(end <= leaf.end_block ? leaf : *cursor.root(), cursor.id(), end);
  cursor.Seek(end);
}

void TreeWriter::AppendSlice(const Node& node, BlockId first, BlockId end) {
  if (first <= node.first_block && node.end_block <= end) return AppendNode(node);
  if (!node.is_leaf()) {
    const Branch& branch = node.branch();
    for (size_t i = branch.Find(first); i < branch.width && branch.children[i]->first_block < end;
         ++i) {
      AppendSlice(*branch.children[i], first, end);
    }
    return;
  }
  const Leaf& leaf = node.leaf();
  for (size_t i = leaf.Find(first); i < leaf.width && leaf.entries()[i].id < end; ++i) {
    const BlockId id = leaf.entries()[i].id;
    if (leaf.entries()[i].kind() == BlockKind::kFull) {
      AppendFull(std::max(id, first), std::min(leaf.EndBlock(i), end));
    } else {
      AppendBlock(id, leaf.BlockAt(i));
    }
  }
}

void TreeWriter::AppendEntries(const Leaf& leaf, size_t from, size_t to) {
  for (size_t i = from; i < to; ++i) {
    if (leaf.entries()[i].kind() == BlockKind::kFull) {
      AppendFull(leaf.entries()[i].id, leaf.EndBlock(i));
    } else {
      AppendBlock(leaf.entries()[i].id, leaf.BlockAt(i));
    }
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

uint64_t* TreeWriter::words() {
  if (!spare_bitmap_) spare_bitmap_ = Leaf::MakeBitmap();
  return static_cast<Leaf*>(spare_bitmap_.exclusive())->words();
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
  uint32_t count = 0;
  for (const Run run : written) count += run.size();
  switch (BestKind(count, run_count)) {
    case BlockKind::kFull:
      return AppendFull(id, id + 1);
    case BlockKind::kRuns:
      return AddEntry(id, BlockKind::kRuns, count, 2 * run_count);
    case BlockKind::kBitmap:
      CopyToWords({BlockKind::kRuns, count, static_cast<uint32_t>(2 * run_count), runs()}, words());
      return CommitWords(id);
    case BlockKind::kArray:
      uint16_t expanded[kMaxArrayValues];
      uint16_t* out = expanded;
      for (const Run run : written) {
        for (uint32_t value = run.first; value <= run.last; ++value) *out++ = value;
      }
      return AppendBlock(id, {BlockKind::kArray, count, count, expanded});
  }
}

void TreeWriter::CommitWords(BlockId id) {
  const uint64_t* bits = words();
  const uint32_t count = CountBits(bits, kBlockWords);
  if (count == 0) return;
  const BlockKind kind = BestKind(count, CountRuns(bits));
  if (kind == BlockKind::kFull) return AppendFull(id, id + 1);
  if (kind == BlockKind::kBitmap) {
    static_cast<Leaf*>(spare_bitmap_.exclusive())->SealBitmap(id, count);
    FlushLeaf();
    return Push(std::move(spare_bitmap_));
  }
  uint16_t* out = values();
  for (uint32_t bit = NextBit(bits, 0, true); bit < kBlockKeys;
       bit = NextBit(bits, bit + 1, true)) {
    *out++ = bit;
    if (kind == BlockKind::kRuns) *out++ = bit = NextBit(bits, bit, false) - 1;
  }
  AddEntry(id, kind, count, out - values());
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
