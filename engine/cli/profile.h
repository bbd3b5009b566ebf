// What a profiled replay found.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "tickset/aggregation/counters.h"

namespace tickset::cli {

struct Phase {
  std::string name;
  double seconds = 0;
};

struct TickRecord {
  uint64_t number = 0;
  std::string place;
  uint64_t rows = 0;
  double seconds = 0;
  std::vector<Phase> phases;  // The longest first.
  HotKey top_key;
  StorageEvents events;
};

// Consecutive ticks, which are one step of the charts.
struct Period {
  uint64_t first_tick = 0;
  uint64_t ticks = 0;
  double seconds = 0;
  double longest_seconds = 0;
  uint64_t bytes = 0;
  absl::flat_hash_map<std::string, uint64_t> rows_by_key;
};

struct Profile {
  struct Load {
    uint64_t ticks = 0;
    uint64_t rows = 0;
    double seconds = 0;
  };
  // Summed over the ticks in which the set had rows.
  struct OutputSet {
    std::string name;
    uint64_t ticks = 0;
    uint64_t rows = 0;
    uint64_t ranges = 0;
  };

  uint64_t rows = 0;
  uint64_t ticks = 0;
  double seconds = 0;  // Of the whole replay, less the profiler's own.
  double apply_seconds = 0;
  Load load;
  // Of the ticks after the load, or of all if there are none.
  double p50_seconds = 0;
  double p99_seconds = 0;
  double max_seconds = 0;
  std::vector<Phase> phases;

  std::vector<MemoryUse> memory;  // At its peak.
  uint64_t peak_bytes = 0;
  uint64_t peak_process_bytes = 0;

  uint64_t groups_live = 0;
  uint64_t groups_added = 0;
  uint64_t groups_freed = 0;
  uint64_t slots_touched = 0;
  uint64_t rows_reported = 0;
  std::vector<OutputSet> output_sets = {{"added"}, {"removed"}, {"modified"}};

  std::vector<HotKey> hottest_keys;
  std::vector<TickRecord> slowest_ticks;
  std::vector<Period> periods;
};

}  // namespace tickset::cli
