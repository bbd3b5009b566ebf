#include "tickset/engine/views/filter_view.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/rowset/sequential_builder.h"

namespace tickset {

absl::StatusOr<std::unique_ptr<FilterView>> FilterView::Make(const TickingTable& parent,
                                                             std::string_view condition) {
  TICKSET_ASSIGN_OR_RETURN(const size_t column, FindColumn(parent.schema(), condition));
  const Field& field = parent.schema()[column];
  if (field.type.id != TypeId::kBool) {
    return absl::InvalidArgumentError(absl::StrCat("a filter needs a BOOLEAN, but '", field.name,
                                                   "' is ", field.type.ToString()));
  }
  return std::unique_ptr<FilterView>(new FilterView(parent, column));
}

FilterView::FilterView(const TickingTable& parent, size_t condition)
    : parent_(parent), condition_(condition), guard_(condition), shape_(parent.shape()) {
  // A key must stay a key, so its guard is one more column.
  if (shape_.schema[condition].role == Field::Role::kKey) {
    guard_ = shape_.schema.size();
    shape_.schema.push_back({absl::StrCat("$guard", guard_), TypeId::kBool});
  }
  shape_.schema[guard_].role = Field::Role::kGuard;
  for (const Moment moment : {Moment::kPrevious, Moment::kCurrent}) {
    auto& columns = columns_[static_cast<size_t>(moment)];
    columns.assign(parent.columns(moment).begin(), parent.columns(moment).end());
    columns.resize(shape_.schema.size());
    columns[guard_] = &guards_.emplace_back(
        TypeId::kBool,
        [this, moment](RowKeys rows, ColumnBuffer& out) { ReadGuard(moment, rows, out); });
  }
  rows_ = Passing(parent.rows());
  were_doubtful_ = doubtful_;
}

void FilterView::ReadGuard(Moment moment, RowKeys rows, ColumnBuffer& out) const {
  if ((moment == Moment::kCurrent ? doubtful_ : were_doubtful_).empty()) {
    std::fill_n(out.Extend<uint8_t>(rows.size()), rows.size(), 1);
    return;
  }
  ColumnBuffer scratch;
  out.Append(parent_.columns(moment)[condition_]->Read(rows, scratch));
}

RowSet FilterView::Passing(const RowSet& rows) {
  if (rows.empty()) return {};
  SequentialBuilder passing;
  SequentialBuilder in_error;
  ForEachChunk(rows, [&](RowKeys chunk) {
    const ColumnView cells = parent_.columns(Moment::kCurrent)[condition_]->Read(chunk, scratch_);
    RowKey kept[kChunkRows];
    size_t count = 0;
    for (size_t i = 0; i < chunk.size(); ++i) {
      const bool is_error = cells.state(i) == CellState::kError;
      if (is_error) in_error.AppendKey(chunk[i]);
      kept[count] = chunk[i];
      const int is_true = cells.as<uint8_t>()[i] != 0;
      count += int{is_error} | (int{cells.has_value(i)} & is_true);
    }
    passing.AppendKeys({kept, count});
  });
  doubtful_ |= *in_error.Build();
  return *passing.Build();
}

void FilterView::Tick() {
  ReleaseTick();
  const Update& from = parent_.update();
  update_.removed = from.removed & rows_;
  update_.modified = from.modified & rows_;
  update_.modified_columns = from.modified_columns;
  doubtful_ -= from.removed;
  update_.added = Passing(from.added);
  if (std::ranges::count(from.modified_columns, condition_) > 0) {
    doubtful_ -= from.modified;
    const RowSet passing = Passing(from.modified);
    update_.added |= passing - update_.modified;
    update_.removed |= update_.modified - passing;
    update_.modified &= passing;
    std::erase(update_.modified_columns, guard_);
    if (!doubtful_.empty() || !were_doubtful_.empty()) update_.modified_columns.push_back(guard_);
  }
  rows_ -= update_.removed;
  rows_ |= update_.added;
}

void FilterView::ReleaseTick() {
  if (shape_.append_only) rows_ = doubtful_ = {};
  were_doubtful_ = doubtful_;
  update_ = {};
}

}  // namespace tickset
