// A profile as text, JSON, a page and a trace.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "tickset/engine/cli/profile.h"
#include "tickset/engine/cli/replay_flags.h"

namespace tickset::cli {

// Prints the summary, and writes the files that --json and --html name.
absl::Status WriteReports(const Profile& profile, const ReplayFlags& flags);

// These are fit for a terminal.
std::string ProfileSummary(const Profile& profile);
std::string DescribeTick(const TickRecord& tick, std::string_view separator);

// The Chrome trace format. Times are seconds from the start of the replay.
inline constexpr std::string_view kTraceStart =
    R"({"traceEvents":[{"name":"process_name","ph":"M","pid":1,"tid":1,"ts":0,"args":{"name":"tickset"}})";
inline constexpr std::string_view kTraceEnd = "\n]}\n";
void AppendTraceSpan(std::string_view name, double start, double seconds, std::string& out);
// Phases take turns within a tick, chunk by chunk. The trace shows their totals end to end.
void AppendTraceTick(const TickRecord& tick, absl::Span<const Phase> phases, double start,
                     uint64_t bytes, std::string& out);

}  // namespace tickset::cli
