#pragma once

#include <vector>

#include "tickset/aggregation/aggregate_plan.h"

namespace tickset {

// The parts of a plan that some source columns feed, by ascending position.
struct Selection {
  static Selection All(const AggregatePlan& plan);
  // `columns` may include Lane::kRowKey.
  static Selection FedBy(const AggregatePlan& plan, absl::Span<const size_t> columns);

  bool empty() const { return lanes.empty() && accumulators.empty(); }

  std::vector<size_t> lanes;
  std::vector<size_t> accumulators;
  std::vector<size_t> outputs;
};

}  // namespace tickset
