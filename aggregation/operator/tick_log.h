#pragma once

#include "tickset/aggregation/group_by.h"

namespace tickset {

// Writes the last tick to the spec's logger, as a warning if it was slow.
void LogTick(const GroupBy& group_by, spdlog::logger& logger, bool was_slow);

}  // namespace tickset
