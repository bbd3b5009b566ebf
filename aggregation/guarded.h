#pragma once

#include <new>

#include "absl/status/status.h"

#include "tickset/aggregation/memory_limit.h"

namespace tickset {

// Runs `work`, which returns a Status. If that throws, it tells `give_up` the reason. Running out
// of memory then becomes the result, and any other exception goes on to the caller.
template <typename Work, typename GiveUp>
absl::Status Guarded(const Work& work, const GiveUp& give_up) {
  // Made ahead, since there may be no memory for it when it is needed.
  static const absl::Status kOutOfMemory = absl::ResourceExhaustedError("a tick ran out of memory");
  absl::Status reason;
  try {
    return work();
  } catch (const MemoryLimit::Exceeded& exceeded) {
    reason = exceeded.status;
  } catch (const std::bad_alloc&) {
    reason = kOutOfMemory;
  } catch (...) {
    give_up(absl::FailedPreconditionError("an earlier tick was cut short by an exception"));
    throw;
  }
  give_up(reason);
  return reason;
}

// The same, with `is_running` set meanwhile. An exception leaves it set.
template <typename Work, typename GiveUp>
absl::Status Guarded(bool& is_running, const Work& work, const GiveUp& give_up) {
  const auto flagged = [&] {
    is_running = true;
    absl::Status status = work();
    is_running = false;
    return status;
  };
  return Guarded(flagged, give_up);
}

}  // namespace tickset
