#include "tickset/engine/views/computed_view.h"

#include <algorithm>
#include <utility>

#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

ColumnView WithErrorsAsNulls(ColumnView cells, std::vector<CellState>& states) {
  if (!cells.may_have_errors()) return cells;
  states.assign(cells.states, cells.states + cells.size);
  std::ranges::replace(states, CellState::kError, CellState::kNull);
  return {cells.size, cells.values, states.data()};
}

}  // namespace

absl::StatusOr<std::unique_ptr<ComputedView>> ComputedView::Make(const TickingTable& parent,
                                                                 ComputedColumn column) {
  if (!column.compute) return absl::InvalidArgumentError("a computed column needs a function");
  std::vector<size_t> inputs;
  for (const std::string& name : column.inputs) {
    TICKSET_ASSIGN_OR_RETURN(inputs.emplace_back(), FindColumn(parent.schema(), name));
  }
  TableShape shape = parent.shape();
  shape.schema.push_back(column.field);
  TICKSET_RETURN_IF_ERROR(CheckSchema(shape.schema));
  return std::unique_ptr<ComputedView>(
      new ComputedView(parent, std::move(shape), std::move(column), std::move(inputs)));
}

ComputedView::ComputedView(const TickingTable& parent, TableShape shape, ComputedColumn column,
                           std::vector<size_t> inputs)
    : parent_(parent),
      shape_(std::move(shape)),
      column_(std::move(column)),
      inputs_(std::move(inputs)) {
  for (const Moment moment : {Moment::kPrevious, Moment::kCurrent}) {
    const Columns from = parent.columns(moment);
    auto& columns = columns_[static_cast<size_t>(moment)];
    columns.assign(from.begin(), from.end());
    columns.push_back(&computed_.emplace_back(
        column_.field.type,
        [this, from](RowKeys rows, ColumnBuffer& out) { Compute(from, rows, out); }));
  }
}

void ComputedView::Tick() {
  update_ = parent_.update();
  std::vector<size_t>& modified = update_.modified_columns;
  if (std::ranges::find_first_of(modified, inputs_) != modified.end()) {
    modified.push_back(shape_.schema.size() - 1);
  }
}

void ComputedView::Compute(Columns from, RowKeys rows, ColumnBuffer& out) const {
  struct Input {
    ColumnBuffer scratch;
    ColumnView cells;
    std::vector<CellState> shown_states;
  };
  std::vector<Input> inputs(inputs_.size());
  Schema fields;
  Batch::SharedColumns shown;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Input& input = inputs[i];
    input.cells = from[inputs_[i]]->Read(rows, input.scratch);
    fields.push_back(shape_.schema[inputs_[i]]);
    shown.push_back(std::make_shared<ArrayColumn>(
        fields.back().type, WithErrorsAsNulls(input.cells, input.shown_states)));
  }
  const absl::Status status =
      column_.compute(*Batch::FromColumns(std::move(fields), std::move(shown), rows.size()), out);
  if (!status.ok()) {
    out.Reset(column_.field.type);
    if (rows.size() == 1) out.AppendError(std::string(status.message()));
    // A cell must not depend on which rows it was read with, so each is tried alone.
    for (size_t row = 0; rows.size() > 1 && row < rows.size(); ++row) {
      ColumnBuffer alone(column_.field.type);
      Compute(from, rows.subspan(row, 1), alone);
      out.Append(alone.view());
    }
  }
  if (out.size() != rows.size()) return;
  for (auto input = inputs.rbegin(); input != inputs.rend(); ++input) {
    for (size_t row = 0; input->cells.may_have_errors() && row < rows.size(); ++row) {
      if (input->cells.state(row) == CellState::kError) out.SetError(row, input->cells.causes[row]);
    }
  }
}

}  // namespace tickset
