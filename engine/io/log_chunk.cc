#include "tickset/engine/io/log_chunk.h"

#include <algorithm>

namespace tickset::io {

Lines LogChunk::Slice(size_t offset, size_t size) const {
  Lines slice{.cells = lines.cells.Slice(offset, size)};
  if (!lines.ops.empty()) {
    slice.ops.assign(lines.ops.begin() + offset, lines.ops.begin() + offset + size);
  }
  auto cell = std::ranges::lower_bound(lines.unchanged, offset, {}, &Lines::Cell::line);
  for (; cell != lines.unchanged.end() && cell->line < offset + size; ++cell) {
    slice.unchanged.push_back({.line = cell->line - offset, .column = cell->column});
  }
  return slice;
}

}  // namespace tickset::io
