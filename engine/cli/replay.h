#pragma once

#include "absl/status/status.h"

#include "tickset/engine/cli/replay_flags.h"

namespace tickset::cli {

// Runs `replay` or `profile`. After Ctrl-C it writes the result of the whole ticks so far, and
// gives Aborted.
absl::Status Replay(const ReplayFlags& flags);

}  // namespace tickset::cli
