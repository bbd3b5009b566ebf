#include "tickset/engine/cli/profile_report.h"

#include <cmath>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/output_file.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

constexpr std::string_view kPage =
#include "profile_page.inc"
    ;

// The text of one JSON value.
struct Json {
  using Members = std::vector<std::pair<std::string_view, Json>>;

  Json(uint64_t number) : text(absl::StrCat(number)) {}
  Json(double number) : text(absl::StrFormat("%.12g", number)) {}
  Json(std::string_view string) { io::AppendJsonString(string, text); }
  Json(const std::string& string) : Json(std::string_view(string)) {}
  Json(const char* string) : Json(std::string_view(string)) {}

  static Json Object(const Members& members) {
    return Join("{", members, "}", [](const auto& member) {
      return absl::StrCat(Json(member.first).text, ":", member.second.text);
    });
  }
  template <typename Items, typename Convert>
  static Json Array(const Items& items, Convert convert) {
    return Join("[", items, "]", [&](const auto& item) { return Json(convert(item)).text; });
  }

  std::string text;

 private:
  Json() = default;

  template <typename Items, typename ToText>
  static Json Join(const char* open, const Items& items, const char* close, ToText to_text) {
    Json json;
    for (const auto& item : items)
      absl::StrAppend(&json.text, json.text.empty() ? "" : ",", to_text(item));
    json.text = absl::StrCat(open, json.text, close);
    return json;
  }
};

// Whole nanoseconds, so that spans which touch do not seem to overlap.
double Micros(double seconds) { return std::round(seconds * 1e9) / 1e3; }

// For vectors of a name and an amount.
template <typename Pairs>
Json ByName(const Pairs& pairs) {
  Json::Members members;
  for (const auto& [name, amount] : pairs) members.emplace_back(name, amount);
  return Json::Object(members);
}

Json KeyJson(const HotKey& key) { return Json::Object({{"key", key.key}, {"rows", key.rows}}); }

Json TickJson(const TickRecord& tick) {
  const StorageEvents& events = tick.events;
  return Json::Object({{"tick", tick.number},
                       {"place", tick.place},
                       {"rows", tick.rows},
                       {"us", Micros(tick.seconds)},
                       {"phases", ByName(tick.phases)},
                       {"top_key", KeyJson(tick.top_key)},
                       {"events", Json::Object({{"index_splits", events.index_splits},
                                                {"index_merges", events.index_merges},
                                                {"pages_allocated", events.pages_allocated},
                                                {"pages_released", events.pages_released}})}});
}

Json PeriodJson(const Period& period, const std::vector<HotKey>& hottest) {
  return Json::Object({{"first_tick", period.first_tick},
                       {"ticks", period.ticks},
                       {"mean_us", Micros(period.seconds / period.ticks)},
                       {"max_us", Micros(period.longest_seconds)},
                       {"bytes", period.bytes},
                       {"hottest_key_rows", Json::Array(hottest, [&](const HotKey& hot) {
                          const auto found = period.rows_by_key.find(hot.key);
                          return found == period.rows_by_key.end() ? 0 : found->second;
                        })}});
}

Json ProfileJson(const Profile& profile) {
  Json::Members output_sets;
  for (const Profile::OutputSet& set : profile.output_sets) {
    output_sets.emplace_back(
        set.name, Json::Object({{"ticks", set.ticks}, {"rows", set.rows}, {"ranges", set.ranges}}));
  }
  return Json::Object({
      {"rows", profile.rows},
      {"ticks", profile.ticks},
      {"seconds", profile.seconds},
      {"apply_seconds", profile.apply_seconds},
      {"load", Json::Object({{"ticks", profile.load.ticks},
                             {"rows", profile.load.rows},
                             {"seconds", profile.load.seconds}})},
      {"tick_p50_us", Micros(profile.p50_seconds)},
      {"tick_p99_us", Micros(profile.p99_seconds)},
      {"tick_max_us", Micros(profile.max_seconds)},
      {"phases", ByName(profile.phases)},
      {"peak_bytes", profile.peak_bytes},
      {"peak_process_bytes", profile.peak_process_bytes},
      {"memory", ByName(profile.memory)},
      {"groups", Json::Object({{"live", profile.groups_live},
                               {"added", profile.groups_added},
                               {"freed", profile.groups_freed}})},
      {"slots_touched", profile.slots_touched},
      {"rows_reported", profile.rows_reported},
      {"output_sets", Json::Object(output_sets)},
      {"hottest_keys", Json::Array(profile.hottest_keys, KeyJson)},
      {"slowest_ticks", Json::Array(profile.slowest_ticks, TickJson)},
      {"timeline",
       Json::Array(profile.periods,
                   [&](const Period& p) { return PeriodJson(p, profile.hottest_keys); })},
  });
}

void AppendEvent(Json::Members event, double start, std::string& out) {
  event.insert(event.end(), {{"ts", Micros(start)}, {"pid", uint64_t{1}}, {"tid", uint64_t{1}}});
  absl::StrAppend(&out, ",\n", Json::Object(event).text);
}

Json::Members Span(std::string_view name, double start, double seconds) {
  return {{"name", name}, {"ph", "X"}, {"dur", Micros(start + seconds) - Micros(start)}};
}

}  // namespace

void AppendTraceSpan(std::string_view name, double start, double seconds, std::string& out) {
  AppendEvent(Span(name, start, seconds), start, out);
}

void AppendTraceTick(const TickRecord& tick, absl::Span<const Phase> phases, double start,
                     uint64_t bytes, std::string& out) {
  Json::Members whole = Span("tick", start, tick.seconds);
  whole.emplace_back("args", TickJson(tick));
  AppendEvent(std::move(whole), start, out);
  AppendEvent({{"name", "memory"}, {"ph", "C"}, {"args", Json::Object({{"bytes", bytes}})}}, start,
              out);
  for (const auto& [name, seconds] : phases) {
    if (seconds > 0) AppendTraceSpan(name, start, seconds, out);
    start += seconds;
  }
}

absl::Status WriteReports(const Profile& profile, const ReplayFlags& flags) {
  const std::string json = ProfileJson(profile).text;
  if (!flags.json.empty())
    TICKSET_RETURN_IF_ERROR(io::OutputFile::WriteWhole(flags.json, json + "\n"));
  if (!flags.html.empty()) {
    const std::string page = absl::StrReplaceAll(kPage, {{"PROFILE_JSON", json}});
    TICKSET_RETURN_IF_ERROR(io::OutputFile::WriteWhole(flags.html, page));
  }
  const bool is_stdout_taken = std::ranges::any_of(
      std::array{flags.output, flags.json, flags.html, flags.trace},
      [](const std::string& path) { return path == "-" || path == "/dev/stdout"; });
  (is_stdout_taken ? std::cerr : std::cout) << ProfileSummary(profile) << std::flush;
  return absl::OkStatus();
}

}  // namespace tickset::cli
