// A share of a tick's added rows, grouped apart so that it needs nothing of the other threads.
#pragma once

#include <optional>

#include "tickset/aggregation/operator/groups.h"

namespace tickset {

// Whether each state merges, and is small however many rows it holds.
bool CanTally(const GroupPlan& plan);

// The partial states of `rows`. Nothing if they make over `most_groups`, or cannot be saved.
std::optional<Batch> Tally(GroupPlan plan, const RowSet& rows, Columns columns, size_t most_groups);

}  // namespace tickset
