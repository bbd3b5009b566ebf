#include "tickset/aggregation/operator/selection.h"

#include <algorithm>

namespace tickset {
namespace {

// The positions of the items that `wanted` accepts.
template <typename Item, typename Predicate>
std::vector<size_t> Where(const std::vector<Item>& items, Predicate wanted) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < items.size(); ++i) {
    if (wanted(items[i])) positions.push_back(i);
  }
  return positions;
}

bool Intersect(const std::vector<size_t>& a, const std::vector<size_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace

Selection Selection::All(const AggregatePlan& plan) {
  const auto any = [](const auto&) { return true; };
  const auto is_aggregate = [](const Output& output) {
    return output.field.role != Field::Role::kKey;
  };
  return {Where(plan.lanes, any), Where(plan.accumulators, any), Where(plan.outputs, is_aggregate)};
}

Selection Selection::FedBy(const AggregatePlan& plan, absl::Span<const size_t> columns) {
  Selection selection;
  selection.lanes = Where(plan.lanes, [&](const Lane& lane) {
    return std::ranges::find_first_of(lane.columns, columns, {}, &Lane::Column::index) !=
           lane.columns.end();
  });
  const auto is_fed = [&](const auto& part) { return Intersect(part.lanes, selection.lanes); };
  selection.accumulators = Where(plan.accumulators, is_fed);
  selection.outputs = Where(plan.outputs, is_fed);
  return selection;
}

}  // namespace tickset
