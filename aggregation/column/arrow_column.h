// Reads the cells of an Arrow array in place, whatever its encoding.
#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "tickset/aggregation/column/arrow_abi.h"
#include "tickset/aggregation/column/column_source.h"

namespace tickset {

// Rows `first` up to `first + size` of `array`, which `owner` keeps alive. `type` is what
// ImportSchema made of `field`. InvalidArgument if a buffer is missing or an index is out of place.
absl::StatusOr<std::shared_ptr<const ColumnSource>> ReadArrowColumn(
    const DataType& type, const ArrowSchema& field, const ArrowArray& array, int64_t first,
    int64_t size, std::shared_ptr<const void> owner);

bool HasNulls(const ArrowArray& array);

}  // namespace tickset
