#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "tickset/engine/graph.h"

namespace tickset {

// Its parent, with one more column. It stores nothing: previous cells come from previous inputs.
class ComputedView final : public TickingTable {
 public:
  static absl::StatusOr<std::unique_ptr<ComputedView>> Make(const TickingTable& parent,
                                                            ComputedColumn column);

  void Tick();

  const TableShape& shape() const override { return shape_; }
  const RowSet& rows() const override { return parent_.rows(); }
  const Update& update() const override { return update_; }
  Columns columns(Moment moment) const override { return columns_[static_cast<size_t>(moment)]; }
  void ReleaseTick() override { update_ = {}; }

 private:
  ComputedView(const TickingTable& parent, TableShape shape, ComputedColumn column,
               std::vector<size_t> inputs);

  void ForgetRows() override { ReleaseTick(); }
  void Compute(Columns from, RowKeys rows, ColumnBuffer& out) const;

  const TickingTable& parent_;
  TableShape shape_;
  ComputedColumn column_;
  std::vector<size_t> inputs_;
  Update update_;
  std::deque<CallbackColumn> computed_;
  std::vector<const ColumnSource*> columns_[2];
};

}  // namespace tickset
