#pragma once

#include <array>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tickset/aggregation/aggregate_plan.h"

namespace tickset {

// The source columns and lanes of one chunk of rows, each read or made on first use.
// What it returns is valid until the next Start.
class ChunkInputs {
 public:
  ChunkInputs(const AggregatePlan& plan, size_t column_count);

  void Start(RowKeys rows, Columns columns) {
    rows_ = rows;
    sources_ = columns;
    may_have_errors_ = false;
    ++chunk_;
  }

  ColumnView Column(size_t index);
  void Prepare(size_t lane);
  // These need the lanes to be prepared. The rows are valid until the next call.
  Accumulator::Rows RowsFor(const Accumulator& accumulator, Records records);
  void ForEachError(size_t lane, absl::FunctionRef<void(size_t row, const std::string&)> visit);

  // Of the source columns that this chunk has needed.
  uint64_t BytesRead() const;
  // Whether anything read or made so far may be in error.
  bool may_have_errors() const { return may_have_errors_; }

 private:
  struct Cells {
    uint64_t chunk = 0;  // The one that `view` is of.
    ColumnView view;
    ColumnBuffer buffer;
  };

  // The union of the rows to skip, from any number of state arrays.
  struct Skips {
    void Include(const CellState* more, size_t size);

    const CellState* states = nullptr;
    std::array<CellState, kChunkRows> merged;
  };

  const AggregatePlan& plan_;
  RowKeys rows_;
  Columns sources_;
  uint64_t chunk_ = 0;
  bool may_have_errors_ = false;
  std::vector<Cells> columns_;
  std::vector<Cells> lanes_;
  std::vector<Skips> lane_skips_;
  Skips accumulator_skips_;
  std::vector<ColumnView> arguments_;
  std::vector<const void*> accumulator_inputs_;
};

}  // namespace tickset
