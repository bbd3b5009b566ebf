#include "tickset/aggregation/column/column_source.h"

namespace tickset {

ColumnView ArrayColumn::Fetch(RowKeys rows, ColumnBuffer& scratch) const {
  if (IsContiguous(rows)) return cells_.Slice(rows.front(), rows.size(), type().width());
  Gather(type(), cells_, rows.size(), [rows](size_t i) { return rows[i]; }, scratch);
  return scratch.view();
}

ColumnView CallbackColumn::Fetch(RowKeys rows, ColumnBuffer& scratch) const {
  callback_(rows, scratch);
  if (scratch.size() != rows.size()) {
    scratch.Reset(type());
    for (size_t i = 0; i < rows.size(); ++i) {
      scratch.AppendError("the column's callback did not give one cell for each row");
    }
  }
  return scratch.view();
}

void CopyCells(const ColumnSource& source, const RowSet& rows, ColumnBuffer& out) {
  ColumnBuffer scratch;
  ForEachChunk(rows, [&](RowKeys chunk) { out.Append(source.Read(chunk, scratch)); });
}

}  // namespace tickset
