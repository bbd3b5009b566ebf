#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"

#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// Makes a tree from blocks and shared subtrees given in ascending order. Every RowSet comes from
// one. Neighbouring nodes that fit in one are joined, which keeps trees dense under any edits.
class TreeWriter {
 public:
  // Not defaulted, so that value-initialising a writer leaves its buffers untouched.
  TreeWriter() {}  // NOLINT(modernize-use-equals-default)

  void AppendFull(BlockId first, BlockId end);
  void AppendBlock(BlockId id, const Block& block);
  // Appends the blocks from `cursor` up to `end`, sharing whole nodes, and moves `cursor` there.
  void AppendUntil(Cursor& cursor, BlockId end);

  // A block can also be written in place, in one of three forms, and then committed. It may be
  // empty, and is converted if another form suits it better. A buffer is valid until the next
  // Append or Commit.
  static constexpr size_t kBufferValues = 4 * kMaxArrayValues;
  uint16_t* values() { return payload_ + payload_length_; }
  Run* runs() { return reinterpret_cast<Run*>(values()); }
  uint64_t* words();  // Not zeroed.
  void CommitValues(BlockId id, size_t count);
  void CommitRuns(BlockId id, size_t run_count);
  void CommitWords(BlockId id);

  // Leaves the writer empty and ready for another tree.
  NodePtr Finish();

 private:
  void AddEntry(BlockId id, BlockKind kind, uint64_t count, size_t length);
  void AppendEntries(const Leaf& leaf, size_t from, size_t to);
  void AppendSlice(const Node& node, BlockId first, BlockId end);
  void AppendNode(const Node& node);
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
  uint16_t payload_[Leaf::kPayloadTarget + kBufferValues + 64];
};

}  // namespace tickset::internal
