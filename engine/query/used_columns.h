#pragma once

#include <string>
#include <vector>

#include "tickset/engine/query/parsed_view.h"
#include "tickset/engine/query/source_planner.h"

namespace tickset::query {

// As Query::UsedColumns.
absl::StatusOr<std::vector<UsedColumn>> FindUsedColumns(const ParsedSource& source,
                                                        const ParsedView& view,
                                                        absl::Span<const std::string> names);

}  // namespace tickset::query
