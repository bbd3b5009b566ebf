#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "tickset/engine/cli/profile_report.h"
#include "tickset/engine/cli/units.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

std::string Rate(uint64_t rows, double seconds) {
  return FormatCount(seconds > 0 ? static_cast<uint64_t>(rows / seconds) : 0) + " rows/s";
}

// One line of a bar chart.
void AppendShare(std::string_view name, std::string_view amount, double share, std::string& out) {
  constexpr size_t kNameWidth = 30;
  constexpr size_t kBarWidth = 30;
  const std::string printable = io::Printable(name);
  const std::string_view shown = io::ClipToWidth(printable, kNameWidth);
  const auto bar = std::lround(std::clamp(share, 0.0, 1.0) * kBarWidth);
  absl::StrAppendFormat(&out, "  %s%s %10s %5.1f%%%s%s\n", shown,
                        std::string(kNameWidth - io::DisplayWidth(shown), ' '), amount, 100 * share,
                        bar > 0 ? " " : "", std::string(bar, '#'));
}

double Share(double part, double whole) { return whole > 0 ? part / whole : 0; }

void AppendSpeed(const Profile& profile, std::string& out) {
  absl::StrAppend(&out, "Replay   ", FormatCount(profile.rows, "row"), " in ",
                  FormatCount(profile.ticks, "tick"), ", ", FormatSeconds(profile.seconds), ", ",
                  Rate(profile.rows, profile.seconds), "\nApplying ",
                  FormatSeconds(profile.apply_seconds), ", ",
                  Rate(profile.rows, profile.apply_seconds), "\n");
  absl::StrAppend(&out, "Load     ", FormatCount(profile.load.rows, "row"), " in ",
                  FormatCount(profile.load.ticks, "tick"), ", ",
                  FormatSeconds(profile.load.seconds), "\nLatency  p50 ",
                  FormatSeconds(profile.p50_seconds), ", p99 ", FormatSeconds(profile.p99_seconds),
                  ", max ", FormatSeconds(profile.max_seconds),
                  profile.ticks > profile.load.ticks ? "\n" : " (of the load)\n");
  out += "\nTime by phase\n";
  for (const auto& [name, seconds] : profile.phases) {
    AppendShare(name, FormatSeconds(seconds), Share(seconds, profile.seconds), out);
  }
}

void AppendGroups(const Profile& profile, std::string& out) {
  absl::StrAppend(&out, "\nGroups\n  ", FormatCount(profile.groups_live), " live, ",
                  FormatCount(profile.groups_added), " added, ", FormatCount(profile.groups_freed),
                  " freed\n  ", FormatCount(profile.slots_touched, "slot"), " touched, ",
                  FormatCount(profile.rows_reported, "row"), " reported\n");
  for (const Profile::OutputSet& set : profile.output_sets) {
    absl::StrAppendFormat(&out, "  %-9s %s in %s, %.1f ranges a set\n", set.name,
                          FormatCount(set.rows, "row"), FormatCount(set.ranges, "range"),
                          Share(set.ranges, set.ticks));
  }
}

}  // namespace

std::string DescribeTick(const TickRecord& tick, std::string_view separator) {
  constexpr size_t kPhasesShown = 4;
  std::vector<std::string> phases;
  for (const Phase& phase : absl::MakeSpan(tick.phases).subspan(0, kPhasesShown)) {
    phases.push_back(absl::StrCat(phase.name, " ", FormatSeconds(phase.seconds)));
  }
  std::vector<std::string> parts = {
      absl::StrCat("tick ", tick.number, ": ", FormatSeconds(tick.seconds), " for ",
                   FormatCount(tick.rows, "row"), " (", tick.place, ")"),
      absl::StrJoin(phases, ", ")};
  if (tick.top_key.rows > 0) {
    parts.push_back(absl::StrCat("top key ", tick.top_key.key, " with ",
                                 FormatCount(tick.top_key.rows, "row")));
  }
  std::vector<std::string> events;
  const auto add_event = [&](uint64_t count, std::string_view noun, std::string_view verb) {
    if (count > 0) events.push_back(absl::StrCat(FormatCount(count, noun), verb));
  };
  add_event(tick.events.index_splits, "index split", "");
  add_event(tick.events.index_merges, "index merge", "");
  add_event(tick.events.pages_allocated, "page", " allocated");
  add_event(tick.events.pages_released, "page", " released");
  if (!events.empty()) parts.push_back(absl::StrJoin(events, ", "));
  for (std::string& part : parts) part = io::Printable(part);
  return absl::StrJoin(parts, separator);
}

std::string ProfileSummary(const Profile& profile) {
  std::string out;
  AppendSpeed(profile, out);
  absl::StrAppend(&out, "\nMemory at its peak: ", FormatBytes(profile.peak_bytes),
                  " (the process: ", FormatBytes(profile.peak_process_bytes), ")\n");
  for (const auto& [part, bytes] : profile.memory) {
    AppendShare(part, FormatBytes(bytes), Share(bytes, profile.peak_bytes), out);
  }
  AppendGroups(profile, out);
  if (!profile.hottest_keys.empty()) out += "\nHottest keys, by rows (at least)\n";
  for (const auto& [key, rows] : profile.hottest_keys) {
    AppendShare(key, FormatCount(rows), Share(rows, profile.rows), out);
  }
  if (!profile.slowest_ticks.empty()) out += "\nSlowest ticks\n";
  for (const TickRecord& tick : profile.slowest_ticks) {
    absl::StrAppend(&out, "  ", DescribeTick(tick, "\n    "), "\n");
  }
  return out;
}

}  // namespace tickset::cli
