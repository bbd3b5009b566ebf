// Measurements as text.
#pragma once

#include <string>

#include "absl/types/span.h"

#include "tickset/bench/group_by/measure.h"

namespace tickset::bench {

std::string TableHeader();

// The table's row for the last of `so_far`, and then its phases and memory, if it has them.
std::string TableRow(absl::Span<const Measurement> so_far);

// For each baseline that ran, the geometric mean of its time over ours.
std::string GeometricMeans(absl::Span<const Measurement> all);

std::string ToJson(absl::Span<const Measurement> all);

// What a peer must know of each workload, besides its log.
std::string ToJson(absl::Span<const Workload> workloads);

}  // namespace tickset::bench
