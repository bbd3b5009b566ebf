// Adds the tables of one view to a graph.
#pragma once

#include <vector>

#include "tickset/engine/query/parsed_view.h"
#include "tickset/engine/verify/verifier.h"

namespace tickset::query {

// The tables belong to the graph. The members are as Plan describes them.
struct PlannedView {
  GroupBy* group_by = nullptr;
  const TickingTable* result = nullptr;
  std::vector<size_t> visible_columns;
  size_t key_count = 0;
  std::vector<Plan::Step> steps;
  // What the graph was given, but for the source.
  verify::Pipeline pipeline;
};

// `columns` are those of `parent` that the view may name. After a failure the graph may keep
// tables that nothing reads.
absl::StatusOr<PlannedView> AddView(Graph& graph, const TickingTable& parent, const Schema& columns,
                                    const ParsedView& view, const PlanOptions& options);

}  // namespace tickset::query
