#include "tickset/aggregation/ticking_table.h"

#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

absl::StatusOr<RowSet> RowsAt(const TickingTable& table, Moment moment) {
  if (moment == Moment::kCurrent) return table.rows();
  const Update& update = table.update();
  TICKSET_ASSIGN_OR_RETURN(const RowSet survivors, update.shifts.Undo(table.rows() - update.added));
  return survivors | update.removed;
}

// Fails if a cell is in error. With no `out`, that check is all.
absl::Status CopyChecked(const Schema& schema, Columns columns, size_t column, const RowSet& rows,
                         ColumnBuffer* out) {
  absl::Status status;
  ColumnBuffer scratch;
  ForEachChunk(rows, [&](RowKeys chunk) {
    if (!status.ok()) return;
    const ColumnView cells = columns[column]->Read(chunk, scratch);
    status = CheckCells(schema, columns, column, chunk, cells);
    if (out != nullptr) out->Append(cells);
  });
  return status;
}

}  // namespace

absl::StatusOr<Batch> Snapshot(const TickingTable& table, const RowSet& rows, Moment moment,
                               const std::optional<std::vector<size_t>>& columns) {
  TICKSET_RETURN_IF_ERROR(table.health());
  TICKSET_ASSIGN_OR_RETURN(const RowSet present, RowsAt(table, moment));
  if (!rows.IsSubsetOf(present)) {
    return absl::NotFoundError(absl::StrCat("the table has no row ", *(rows - present).first()));
  }
  const Schema& schema = table.schema();
  const Columns sources = table.columns(moment);
  for (size_t i = 0; i < schema.size(); ++i) {
    if (schema[i].role != Field::Role::kGuard) continue;
    TICKSET_RETURN_IF_ERROR(CopyChecked(schema, sources, i, rows, nullptr));
  }

  std::vector<size_t> every_column(schema.size());
  std::iota(every_column.begin(), every_column.end(), 0);
  Schema fields;
  std::vector<ColumnBuffer> buffers;
  for (const size_t i : columns ? *columns : every_column) {
    if (i >= schema.size()) return absl::NotFoundError(absl::StrCat("there is no column ", i));
    fields.push_back(schema[i]);
    TICKSET_RETURN_IF_ERROR(
        CopyChecked(schema, sources, i, rows, &buffers.emplace_back(schema[i].type)));
  }
  return Batch::FromBuffers(std::move(fields), std::move(buffers), rows.size());
}

}  // namespace tickset
