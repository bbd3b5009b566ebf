// Cells to and from the arrays that Arrow's kernels take. This runs for every chunk of every
// expression, so unlike the C data interface it builds no schema and copies no numbers on the way
// in.
#pragma once

#include <memory>

#include "arrow/type_fwd.h"

#include "tickset/aggregation/column/column_buffer.h"

namespace tickset::query {

// Bitmaps and lists are opaque bytes. Those of lists compare as the lists do.
std::shared_ptr<arrow::DataType> ToArrowType(const DataType& type);

// Borrows numbers from `cells`. A cell in error becomes a null.
std::shared_ptr<arrow::ArrayData> BorrowAsArrow(const DataType& type, const ColumnView& cells);

// The same, but the array owns its cells.
std::shared_ptr<arrow::ArrayData> MoveToArrow(const DataType& type, ColumnBuffer cells);

// Appends a copy of `array`, which is of ToArrowType(type).
void AppendFromArrow(const DataType& type, const arrow::ArrayData& array, ColumnBuffer& out);

}  // namespace tickset::query
