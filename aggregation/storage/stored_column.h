#pragma once

#include <cstdint>

#include "tickset/aggregation/column/column_buffer.h"
#include "tickset/aggregation/storage/record_layout.h"

namespace tickset {

// One column's cells, kept in records. An error is stored without its cause.
class StoredColumn {
 public:
  // A fixed column is written once to each record, so a copy of the record can borrow its bytes.
  StoredColumn(DataType type, RecordLayout& layout, bool is_fixed);

  const DataType& type() const { return type_; }
  size_t offset() const { return offset_; }

  // Stores cell `rows[i]` in `records[i]`, in order. With no `rows`, it is cell i.
  void Write(const ColumnView& cells, Records records, const uint16_t* rows = nullptr);

  // Appends the cells of `records`. Bytes are borrowed from them.
  void Read(Records records, ColumnBuffer& out) const;

  // Sets `differs[i]` where the cell of `records[i]` is not cell i, bit for bit, and returns
  // whether any is. Cells that are no value must be zero or empty, as those from Read are.
  bool Compare(const ColumnView& cells, Records records, uint8_t* differs) const;

 private:
  DataType type_;
  size_t offset_;
  Member<CellState> state_;
  bool has_had_states_ = false;  // Until then, no record's state needs reading or writing.
};

}  // namespace tickset
