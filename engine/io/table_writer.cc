#include "tickset/engine/io/table_writer.h"

#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/whole_column.h"

namespace tickset::io {

absl::StatusOr<std::unique_ptr<TableWriter>> TableWriter::Make(Format format, const Schema& schema,
                                                               OutputFile& file) {
  if (format == Format::kDebezium) return WrongCall("debezium is not an output format");
  if (format != Format::kParquet && format != Format::kArrow) {
    return MakeTextWriter(format, schema, file);
  }
  if (file.is_terminal()) return WrongCall("that format is not text; send it to a file with -o");
  return MakeColumnarWriter(format, schema, file);
}

absl::Status TableWriter::Write(const Batch& batch) {
  std::vector<WholeColumn> columns;
  std::vector<ColumnView> views;
  for (const ColumnSource* column : batch.columns()) {
    views.push_back(columns.emplace_back(*column, batch.size()).view());
  }
  std::vector<uint32_t> rows(batch.size());
  std::iota(rows.begin(), rows.end(), 0);
  return Write(views, rows);
}

}  // namespace tickset::io
