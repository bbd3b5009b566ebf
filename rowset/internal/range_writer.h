#pragma once

#include <cstddef>

#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/row_key.h"

namespace tickset::internal {

// Makes a tree from valid, ascending ranges. They may touch but not overlap.
class RangeWriter {
 public:
  RangeWriter() {}  // NOLINT(modernize-use-equals-default): as for TreeWriter.

  void Append(RowRange range);
  void AppendKeys(absl::Span<const RowKey> keys);
  // Leaves the writer empty and ready for another tree.
  NodePtr Finish();

 private:
  void AppendRun(BlockId id, Run run);
  void CloseBlock();

  // The open block is in the writer's buffer of runs, or in its words once there are too many.
  BlockId id_ = kEndBlock;
  size_t run_count_ = 0;
  uint64_t* words_ = nullptr;
  TreeWriter out_;
};

}  // namespace tickset::internal
