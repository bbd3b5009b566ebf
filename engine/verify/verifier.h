#pragma once

#include <cstdint>
#include <vector>

#include "tickset/engine/graph.h"
#include "tickset/engine/verify/live_rows.h"
#include "tickset/engine/verify/recompute.h"

namespace tickset::verify {

// Adds a column to every row. If its role is kGuard, it also drops the rows that fail it.
using RowSteps = std::vector<ComputedColumn>;

// A source, steps, a group-by and more steps, as a graph was given them.
struct Pipeline {
  Schema line_schema;
  SourceKind source;
  RowSteps before_grouping;
  GroupBySpec group_by;
  RowSteps after_grouping;
  PlainAggregates aggregates = BuiltinPlainAggregates();
};

// Follows a log beside a graph, and checks the graph's results against a recompute. It holds every
// live row. Of the graph's code it shares only the functions of computed columns.
class Verifier {
 public:
  explicit Verifier(Pipeline pipeline);

  // Takes the lines that the graph's source has applied.
  void Apply(const Lines& lines);

  // Whether as many lines have come since the last check as it had rows and groups to read.
  // Checking only then keeps the cost of all checks near that of the lines.
  bool IsDue() const { return lines_until_due_ <= 0; }

  // DataLoss if the group-by, or the table at the end of the pipeline, is not as it should be.
  absl::Status Check(const TickingTable& group_by, const TickingTable& result);

 private:
  Pipeline pipeline_;
  LiveRows live_rows_;
  int64_t lines_until_due_ = 0;
};

}  // namespace tickset::verify
