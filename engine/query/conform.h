// Makes batches fit a schema.
#pragma once

#include "tickset/engine/graph.h"

namespace tickset::query {

// A column that keeps its whole batch alive.
std::shared_ptr<const ColumnSource> ShareColumn(const Batch& batch, size_t position);

std::shared_ptr<const ColumnSource> NullColumn(const DataType& type);

// `column` for every row of `batch`, which has its inputs by name. Fails if a cell is in error.
absl::StatusOr<std::shared_ptr<const ColumnSource>> ComputeColumn(const ComputedColumn& column,
                                                                  const Batch& batch);

// The column of `batch` that `field` names, as the field's type. It is shared if it has that type.
// Numbers convert to numbers, times to times and bytes to bytes, but only if no value changes. A
// column of nothing but nulls converts to any type.
absl::StatusOr<std::shared_ptr<const ColumnSource>> ConformColumn(const Batch& batch,
                                                                  const Field& field);

}  // namespace tickset::query
