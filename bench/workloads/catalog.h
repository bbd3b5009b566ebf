// The workloads, by name.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/bench/workloads/workload.h"

namespace tickset::bench {

struct Suite {
  std::string name;
  std::string summary;
  std::vector<Workload> workloads;
};

// The first is the eight standard workloads.
std::vector<Suite> Suites();

// Joined by commas.
std::string StandardNames();

// From any suite. NotFound lists the standard ones.
absl::StatusOr<Workload> FindWorkload(std::string_view name);

struct Sizing {
  // Multiplies the rows, the groups and the size of a tick. Above 0, and at most 100.
  double scale = 1;
  // Then shrinks the initial load to this, and the groups in proportion, but not the ticks.
  std::optional<uint64_t> max_rows;
  // After the load. The warm-up then takes at most half.
  std::optional<uint64_t> ticks;
};

// InvalidArgument if the scale is out of range, or the log would pass 2^32 lines.
absl::StatusOr<Workload> Resize(Workload workload, const Sizing& sizing);

}  // namespace tickset::bench
