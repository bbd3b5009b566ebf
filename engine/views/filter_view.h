#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "tickset/aggregation/ticking_table.h"

namespace tickset {

// The rows of its parent in which a bool column is true or in error. The parent must never shift.
class FilterView final : public TickingTable {
 public:
  static absl::StatusOr<std::unique_ptr<FilterView>> Make(const TickingTable& parent,
                                                          std::string_view condition);

  void Tick();

  const TableShape& shape() const override { return shape_; }
  const RowSet& rows() const override { return rows_; }
  const Update& update() const override { return update_; }
  Columns columns(Moment moment) const override { return columns_[static_cast<size_t>(moment)]; }
  void ReleaseTick() override;

 private:
  FilterView(const TickingTable& parent, size_t condition);
  void ForgetRows() override {
    rows_ = {};
    update_ = {};
  }

  // Those of `rows` that pass. It adds the ones in error to `doubtful_`.
  RowSet Passing(const RowSet& rows);
  void ReadGuard(Moment moment, RowKeys rows, ColumnBuffer& out) const;

  const TickingTable& parent_;
  size_t condition_;
  size_t guard_;
  TableShape shape_;
  RowSet rows_;
  // The rows whose condition is in error. In all others it is true, and need not be computed again.
  RowSet doubtful_;
  RowSet were_doubtful_;
  Update update_;
  ColumnBuffer scratch_;
  std::deque<CallbackColumn> guards_;
  std::vector<const ColumnSource*> columns_[2];
};

}  // namespace tickset
