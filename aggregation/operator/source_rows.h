#pragma once

#include "absl/status/statusor.h"

#include "tickset/aggregation/ticking_table.h"

namespace tickset {

// An operator's own copy of its source's row keys, against which it checks each update.
class SourceRows {
 public:
  explicit SourceRows(const TableShape& shape)
      : columns_(shape.schema.size()), append_only_(shape.append_only) {}

  // InvalidArgument, naming what `update` gets wrong.
  absl::Status Check(const Update& update) const;
  // It must have passed Check.
  void Apply(const Update& update);

  // None, of an append-only source.
  const RowSet& rows() const { return rows_; }

 private:
  absl::Status CheckAppend(const Update& update) const;

  size_t columns_;
  bool append_only_;
  RowSet rows_;
  RowKey next_append_ = 0;
};

// Those of `rows` that `shifts` move.
RowSet ShiftedRows(const RowSet& rows, const ShiftList& shifts);

// One more than the last key of `rows`.
inline uint64_t ExtentOf(const RowSet& rows) { return rows.empty() ? 0 : *rows.last() + 1; }

}  // namespace tickset
