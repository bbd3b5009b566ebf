#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/aggregation/column/column_source.h"
#include "tickset/aggregation/column/value.h"

namespace tickset {

// Immutable rows, addressed from 0. A copy shares the cells, and costs O(columns).
// arrow_bridge.h converts batches from and to Arrow.
class Batch {
 public:
  using SharedColumns = std::vector<std::shared_ptr<const ColumnSource>>;

  // Each returns InvalidArgument if the columns do not fit the schema or are too short.
  static absl::StatusOr<Batch> FromColumns(Schema schema, SharedColumns columns, size_t size);
  static absl::StatusOr<Batch> FromBuffers(Schema schema, std::vector<ColumnBuffer> buffers,
                                           size_t size);
  static absl::StatusOr<Batch> FromRows(Schema schema, absl::Span<const Row> rows);

  // No columns and no rows.
  Batch();

  const Schema& schema() const { return *schema_; }
  size_t size() const { return size_; }
  Columns columns() const { return columns_; }

  // Up to `size` rows from `offset` on, sharing their cells. O(columns).
  Batch Slice(size_t offset, size_t size) const;

  std::vector<Row> ToRows() const;

 private:
  Batch(std::shared_ptr<const Schema> schema, SharedColumns columns, size_t size);

  std::shared_ptr<const Schema> schema_;
  SharedColumns owners_;
  std::vector<const ColumnSource*> columns_;
  size_t size_ = 0;
};

// InvalidArgument, naming the column, unless `columns` have the types of `schema`, and cells for
// all keys below `extent`.
absl::Status CheckColumns(const Schema& schema, Columns columns, uint64_t extent = 0);

// The key cells of `row`, for messages: sym='ABC', side=1.
std::string DescribeKey(const Schema& schema, Columns columns, RowKey row);

// FailedPrecondition, naming the row by its keys, the column and the cause, if a cell is in error:
// one of `cells`, which were read from `rows` of `column`, or any in `batch`.
absl::Status CheckCells(const Schema& schema, Columns columns, size_t column, RowKeys rows,
                        const ColumnView& cells);
absl::Status CheckForErrors(const Batch& batch);

}  // namespace tickset
