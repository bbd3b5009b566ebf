#include "tickset/aggregation/operator/source_rows.h"

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/rowset/sequential_builder.h"

namespace tickset {
namespace {

absl::Status Refuse(const char* verb, const RowSet& culprits, const char* why) {
  return absl::InvalidArgumentError(
      absl::StrCat("the update ", verb, " row ", *culprits.first(), ", ", why));
}

}  // namespace

absl::StatusOr<SourceRows> SourceRows::After(const Update& update) const {
  if (append_only_) return AfterAppend(update);
  for (const size_t column : update.modified_columns) {
    if (column < columns_) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the update modifies column ", column, " of ", columns_));
  }
  SourceRows next = *this;
  RowSet& rows = next.rows_;
  if (!update.removed.IsSubsetOf(rows)) {
    return Refuse("removes", update.removed - rows, "which is not there");
  }
  rows -= update.removed;
  if (!update.shifts.empty()) {
    TICKSET_ASSIGN_OR_RETURN(rows, update.shifts.Apply(rows));
  }
  if (update.added.Overlaps(rows)) {
    return Refuse("adds", update.added & rows, "which is there already");
  }
  if (!update.modified.IsSubsetOf(rows)) {
    return update.modified.Overlaps(update.added)
               ? Refuse("modifies", update.modified & update.added, "which it also adds")
               : Refuse("modifies", update.modified - rows, "which is not there");
  }
  rows |= update.added;
  return next;
}

absl::StatusOr<SourceRows> SourceRows::AfterAppend(const Update& update) const {
  if (!update.removed.empty() || !update.modified.empty() || !update.shifts.empty()) {
    return absl::InvalidArgumentError("an append-only source cannot remove, modify or shift rows");
  }
  if (update.added.first().value_or(next_append_) < next_append_) {
    return Refuse("adds", update.added, "but an append-only source adds above all earlier rows");
  }
  SourceRows next = *this;
  next.next_append_ = std::max(next_append_, ExtentOf(update.added));
  return next;
}

RowSet ShiftedRows(const RowSet& rows, const ShiftList& shifts) {
  SequentialBuilder windows;
  for (const RowShift& shift : shifts.shifts()) windows.AppendRange(shift.first, shift.last);
  return rows & *windows.Build();
}

}  // namespace tickset
