// Rows out, in any output format.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/aggregation/column/batch.h"
#include "tickset/engine/io/format.h"
#include "tickset/engine/io/output_file.h"

namespace tickset::io {

// For one thread at a time. No cell that it is given may be in error.
class TableWriter {
 public:
  // `file` must outlive the writer. Committing it, after Finish, is up to the caller.
  static absl::StatusOr<std::unique_ptr<TableWriter>> Make(Format format, const Schema& schema,
                                                           OutputFile& file);
  virtual ~TableWriter() = default;

  // Writes these rows of `columns`, in this order, and keeps nothing of them.
  virtual absl::Status Write(absl::Span<const ColumnView> columns,
                             absl::Span<const uint32_t> rows) = 0;
  absl::Status Write(const Batch& batch);

  // Hands the rows so far to whoever is reading, in formats that can be read before their end.
  virtual absl::Status Flush() = 0;
  virtual absl::Status Finish() { return Flush(); }
};

// The writers that Make chooses from.
std::unique_ptr<TableWriter> MakeTextWriter(Format format, const Schema& schema, OutputFile& file);
absl::StatusOr<std::unique_ptr<TableWriter>> MakeColumnarWriter(Format format, const Schema& schema,
                                                                OutputFile& file);

}  // namespace tickset::io
