#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "tickset/engine/io/log_reader.h"
#include "tickset/engine/query/plan.h"

namespace tickset::cli {

// Plans `query` over the reader's columns, whose types are guesses. So where that fails it may
// settle them and try again, or put the blame on the cell that made a column text.
absl::StatusOr<std::unique_ptr<Plan>> PlanFor(const Query& query, io::LogReader& reader,
                                              const PlanOptions& options);

}  // namespace tickset::cli
