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

// The rows that stay through the tick are `rows` less `leaving`, which is left uncomputed because
// it would copy every block that the tick changes.
absl::Status CheckAgainstSurvivors(const Update& update, const RowSet& rows,
                                   const RowSet& leaving) {
  if (update.added.Overlaps(rows)) {
    const RowSet clashes = (update.added & rows) - leaving;
    if (!clashes.empty()) return Refuse("adds", clashes, "which is there already");
  }
  if (update.modified.IsSubsetOf(rows) && !update.modified.Overlaps(leaving))
    return absl::OkStatus();
  return update.modified.Overlaps(update.added)
             ? Refuse("modifies", update.modified & update.added, "which it also adds")
             : Refuse("modifies", update.modified - (rows - leaving), "which is not there");
}

}  // namespace

absl::Status SourceRows::Check(const Update& update) const {
  if (append_only_) return CheckAppend(update);
  for (const size_t column : update.modified_columns) {
    if (column < columns_) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the update modifies column ", column, " of ", columns_));
  }
  if (!update.removed.IsSubsetOf(rows_)) {
    return Refuse("removes", update.removed - rows_, "which is not there");
  }
  if (update.shifts.empty()) return CheckAgainstSurvivors(update, rows_, update.removed);
  TICKSET_ASSIGN_OR_RETURN(const RowSet shifted, update.shifts.Apply(rows_ - update.removed));
  return CheckAgainstSurvivors(update, shifted, {});
}

absl::Status SourceRows::CheckAppend(const Update& update) const {
  if (!update.removed.empty() || !update.modified.empty() || !update.shifts.empty()) {
    return absl::InvalidArgumentError("an append-only source cannot remove, modify or shift rows");
  }
  if (update.added.first().value_or(next_append_) < next_append_) {
    return Refuse("adds", update.added, "but an append-only source adds above all earlier rows");
  }
  return absl::OkStatus();
}

void SourceRows::Apply(const Update& update) {
  if (append_only_) {
    next_append_ = std::max(next_append_, ExtentOf(update.added));
    return;
  }
  rows_ -= update.removed;
  if (!update.shifts.empty()) rows_ = *update.shifts.Apply(rows_);
  rows_ |= update.added;
}

RowSet ShiftedRows(const RowSet& rows, const ShiftList& shifts) {
  SequentialBuilder windows;
  for (const RowShift& shift : shifts.shifts()) windows.AppendRange(shift.first, shift.last);
  return rows & *windows.Build();
}

}  // namespace tickset
