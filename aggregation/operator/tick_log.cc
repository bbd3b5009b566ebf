#include "tickset/aggregation/operator/tick_log.h"

#include <spdlog/logger.h>

#include "absl/strings/str_format.h"

namespace tickset {

void LogTick(const GroupBy& group_by, spdlog::logger& logger, bool was_slow) {
  const auto level = was_slow ? spdlog::level::warn : spdlog::level::debug;
  if (!logger.should_log(level)) return;
  const auto millis = [](std::chrono::duration<double, std::milli> time) { return time.count(); };
  const TickCounters& tick = group_by.counters();
  std::string line = absl::StrFormat(
      "%s: %.3f ms for %d rows; groups: %d added, %d modified, %d removed, %d live",
      was_slow ? "slow tick" : "tick", millis(tick.time), tick.rows, tick.groups_added,
      tick.groups_modified, tick.groups_removed, tick.groups_live);
  if (was_slow) {
    for (const PhaseTime& phase : tick.phases) {
      absl::StrAppendFormat(&line, "; %s %.3f ms", phase.name, millis(phase.time));
    }
    for (const HotKey& top : group_by.HottestKeys(1)) {
      absl::StrAppendFormat(&line, "; top key %s with %d rows", top.key, top.rows);
    }
    absl::StrAppendFormat(&line, "; index: %d splits, %d merges; pages: %d added, %d released",
                          tick.events.index_splits, tick.events.index_merges,
                          tick.events.pages_allocated, tick.events.pages_released);
  }
  logger.log(level, spdlog::string_view_t(line));
}

}  // namespace tickset
