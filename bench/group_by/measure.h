#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tickset/aggregation/counters.h"
#include "tickset/bench/workloads/workload.h"

namespace tickset::bench {

struct Contestant {
  bool operator==(const Contestant&) const = default;

  std::string_view route;
  std::string_view system;
};

inline constexpr Contestant kOperator = {"operator", "tickset"};
inline constexpr Contestant kPlain = {"operator", "plain"};
inline constexpr Contestant kPlainFlags = {"operator", "plain-flags"};
inline constexpr Contestant kKeyed = {"keyed", "tickset"};

struct Measurement {
  Workload workload;
  Contestant contestant;
  double load_seconds = 0;
  // Of the ticks after the warm-up, or of the load where there are none.
  double ns_per_change = 0;
  double p50_tick_us = 0;
  double p99_tick_us = 0;
  double max_tick_us = 0;
  // At the end. The bytes are the resident memory that destroying the system gave back.
  uint64_t groups = 0;
  uint64_t bytes = 0;
  // Only with RunOptions::profile. Phases are totals over `changes`.
  uint64_t changes = 0;
  std::vector<PhaseTime> phases;
  std::vector<MemoryUse> memory;
};

struct RunOptions {
  uint64_t seed = 1;
  bool profile = false;
  size_t threads = 1;
  // Gets the final result, if set.
  std::function<void(const Batch& result, size_t key_count)> take_result;
};

// Plays the workload through one contestant. Nothing if that has no way to run it.
std::optional<Measurement> Measure(const Workload& workload, Contestant contestant,
                                   const RunOptions& options);

}  // namespace tickset::bench
