#include "tickset/aggregation/operator/chunk_inputs.h"

#include <algorithm>

#include "tickset/aggregation/memory_limit.h"

namespace tickset {

void ChunkInputs::Skips::Include(const CellState* more, size_t size) {
  if (more == nullptr || more == states) return;
  if (states == nullptr) {
    states = more;
    return;
  }
  for (size_t i = 0; i < size; ++i) merged[i] = std::max(states[i], more[i]);
  states = merged.data();
}

ChunkInputs::ChunkInputs(const AggregatePlan& plan, size_t column_count)
    : plan_(plan), columns_(column_count), lanes_(plan.lanes.size()), lane_skips_(lanes_.size()) {}

ColumnView ChunkInputs::Column(size_t index) {
  if (index == Lane::kRowKey) return {rows_.size(), rows_.data()};
  Cells& column = columns_[index];
  if (column.chunk != chunk_) {
    column.view = sources_[index]->Read(rows_, column.buffer);
    column.chunk = chunk_;
    may_have_errors_ |= column.view.may_have_errors();
  }
  return column.view;
}

uint64_t ChunkInputs::BytesRead() const {
  uint64_t bytes = 0;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].chunk == chunk_) bytes += CellBytes(sources_[i]->type(), columns_[i].view);
  }
  return bytes;
}

void ChunkInputs::Prepare(size_t lane) {
  Cells& cells = lanes_[lane];
  if (cells.chunk == chunk_) return;
  const Lane& recipe = plan_.lanes[lane];
  Skips& skips = lane_skips_[lane];
  skips.states = nullptr;
  arguments_.clear();
  for (const Lane::Column& column : recipe.columns) {
    arguments_.push_back(Column(column.index));
    if (!column.keeps_nulls) skips.Include(arguments_.back().states, rows_.size());
  }
  cells.buffer.Reset(recipe.type);
  cells.view = recipe.convert(arguments_, cells.buffer);
  cells.chunk = chunk_;
  skips.Include(cells.view.states, rows_.size());
  may_have_errors_ |= cells.view.may_have_errors();
}

Accumulator::Rows ChunkInputs::RowsFor(const Accumulator& accumulator, Records records) {
  accumulator_inputs_.clear();
  accumulator_skips_.states = nullptr;
  for (const size_t lane : accumulator.lanes) {
    accumulator_inputs_.push_back(lanes_[lane].view.values);
    accumulator_skips_.Include(lane_skips_[lane].states, rows_.size());
  }
  return {records, accumulator_inputs_.data(), accumulator_skips_.states};
}

void ChunkInputs::ForEachError(size_t lane,
                               absl::FunctionRef<void(size_t, const std::string&)> visit) {
  arguments_.clear();
  for (const Lane::Column& column : plan_.lanes[lane].columns) {
    arguments_.push_back(Column(column.index));
  }
  arguments_.push_back(lanes_[lane].view);
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (const ColumnView& cells : arguments_) {
      if (!cells.may_have_errors() || cells.state(row) != CellState::kError) continue;
      visit(row, cells.causes[row]);
      break;
    }
  }
}

}  // namespace tickset
