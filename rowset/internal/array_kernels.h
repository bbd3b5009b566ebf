#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "tickset/rowset/internal/set_op.h"

// Loops over ascending arrays of distinct 16-bit values.
namespace tickset::internal {

// Returns how many values it wrote.
size_t CombineArrays(SetOp op, absl::Span<const uint16_t> left, absl::Span<const uint16_t> right,
                     uint16_t* out);

}  // namespace tickset::internal
