#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "tickset/rowset/internal/block.h"
#include "tickset/rowset/internal/set_op.h"

// Loops over ascending arrays of distinct 16-bit values. Such an output needs kSlackValues to
// spare.
namespace tickset::internal {

// Returns how many values it wrote. Neither input is empty.
size_t CombineArrays(SetOp op, absl::Span<const uint16_t> left, absl::Span<const uint16_t> right,
                     uint16_t* out);

// Adds `base` to each of `size` values or runs.
void Widen(const uint16_t* values, size_t size, RowKey base, RowKey* out);
inline void Widen(const Run* runs, size_t size, RowKey base, RowRange* out) {
  Widen(&runs->first, 2 * size, base, &out->first);
}

// Writes every value of `runs`. It is quickest for short runs.
void ExpandRuns(absl::Span<const Run> runs, uint16_t* out);
// Writes keys from `place`, which is a run's index above an offset into it, and moves it on.
size_t ExpandRunKeys(absl::Span<const Run> runs, RowKey base, Block::Place& place,
                     absl::Span<RowKey> out);

}  // namespace tickset::internal
