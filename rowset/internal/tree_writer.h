#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"

#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/internal/decode_kernels.h"
#include "tickset/rowset/internal/node.h"
#include "tickset/rowset/internal/set_op.h"

namespace tickset::internal {

// Makes a tree from blocks and shared subtrees given in ascending order. Every RowSet comes from
// one. Neighbouring nodes that fit in one are joined, which keeps trees dense under any edits.
class TreeWriter {
 public:
  // Not defaulted, so that value-initialising a writer leaves its buffers untouched.
  TreeWriter() {}  // NOLINT(modernize-use-equals-default)

  void AppendFull(BlockId first, BlockId end);
  void AppendBlock(BlockId id, const Block& block);
  // Appends a block given as kBlockWords words, which are zero outside `lines`.
  void AppendWords(BlockId id, const uint64_t* bits, LineSet lines = kAllLines);
  void AppendCombinedWords(BlockId id, SetOp op, const uint64_t* left, const uint64_t* right);
  // Appends the blocks from `cursor` up to `end`, sharing whole nodes, and moves `cursor` there.
  void AppendUntil(Cursor& cursor, BlockId end);

  // A block can also be written in place, in one of three forms, and then committed. It may be
  // empty, and is converted if another form suits it better. A buffer is valid until the next
  // Append or Commit.
  static constexpr size_t kBufferValues = 4 * kMaxArrayValues;
  uint16_t* values() { return payload_ + payload_length_; }
  Run* runs() { return reinterpret_cast<Run*>(values()); }
  uint64_t* words() { return spare_bitmap().words(); }  // Not zeroed.
  void CommitValues(BlockId id, size_t count);
  void CommitRuns(BlockId id, size_t run_count);
  void CommitWords(BlockId id);

  // Leaves the writer empty and ready for another tree.
  NodePtr Finish();

 private:
  Leaf& spare_bitmap();
  void CommitBitmap(BlockId id, uint32_t count);
  bool TryAppendPacked(BlockId id, const uint64_t* bits, LineSet lines);
  void AddEntry(BlockId id, BlockKind kind, uint64_t count, size_t length);
  void AppendEntries(const Leaf& leaf, size_t from, size_t to);
  BlockId AppendWholeNodes(const Node& root, BlockId first, BlockId end);
  void AppendNode(const Node& node);
  bool LeafIsFull() const {
    return width_ == Leaf::kMaxEntries || payload_length_ >= Leaf::kPayloadTarget;
  }
  void FlushLeaf();
  void Push(NodePtr node);
  void CloseBranch();

  // Finished nodes that have no parent yet, in key order and never growing in height.
  absl::InlinedVector<NodePtr, 2 * Branch::kMaxChildren> open_;
  NodePtr spare_bitmap_;

  // The leaf being written.
  size_t width_ = 0;
  size_t payload_length_ = 0;
  uint64_t size_ = 0;
  Entry entries_[Leaf::kMaxEntries];
  uint16_t payload_[Leaf::kPayloadTarget + kBufferValues + kSlackValues];
};

// The tree of the bitmap whose words are `word_at(0)` to `word_at(size - 1)`.
template <typename WordAt>
NodePtr TreeOfWords(size_t size, WordAt word_at) {
  TreeWriter out;
  for (size_t start = 0; start < size; start += kBlockWords) {
    uint64_t* words = out.words();
    for (size_t i = 0; i < kBlockWords; ++i) words[i] = start + i < size ? word_at(start + i) : 0;
    out.CommitWords(start / kBlockWords);
  }
  return out.Finish();
}

}  // namespace tickset::internal
