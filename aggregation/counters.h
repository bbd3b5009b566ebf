// What operators tell a profiler.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace tickset {

// Growth and shrinking, each done in small steps.
struct StorageEvents {
  uint64_t index_splits = 0;
  uint64_t index_merges = 0;
  uint64_t pages_allocated = 0;
  uint64_t pages_released = 0;
};

struct PhaseTime {
  std::string name;
  std::chrono::nanoseconds time{};
};

struct MemoryUse {
  std::string part;
  uint64_t bytes = 0;
};

// A group-by's last tick.
struct TickCounters {
  uint64_t rows = 0;  // Added, modified and removed in the source.
  uint64_t groups_live = 0;
  uint64_t groups_added = 0;
  uint64_t groups_removed = 0;
  uint64_t groups_modified = 0;
  uint64_t slots_touched = 0;
  // These two include the release of the tick before, where that was left to this one.
  std::chrono::nanoseconds time{};
  StorageEvents events;
  // Only while profiling. The same phases, in the same order, for each tick.
  std::vector<PhaseTime> phases;
};

struct HotKey {
  std::string key;  // As in messages: sym='ABC', side=1.
  uint64_t rows = 0;
};

}  // namespace tickset
