#pragma once

#include "absl/status/status.h"

#include "tickset/engine/io/origin.h"
#include "tickset/engine/source_table.h"

namespace tickset::io {

// Consecutive lines of a log. It owns all that it refers to.
struct LogChunk {
  size_t size() const { return lines.cells.size(); }
  // Shares the cells. O(columns + size).
  Lines Slice(size_t offset, size_t size) const;

  Lines lines;
  // With a tick column: its cells, and the lines at which it differs from the line before.
  Batch ticks;
  std::vector<uint32_t> tick_starts;
  Origin origin;
  double progress = 0;  // Through the whole log, from 0 to 1. Always 0 with a pipe.
  // What is wrong with the input right after these lines.
  absl::Status failure;
};

}  // namespace tickset::io
