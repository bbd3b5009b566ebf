#include "tickset/bench/group_by/report.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "tickset/bench/workloads/catalog.h"
#include "tickset/bench/workloads/generator.h"

namespace tickset::bench {
namespace {

// A baseline is compared with tickset on its workload, and tickset with itself on the neighbour.
const Measurement* FindReference(const Measurement& of, absl::Span<const Measurement> all) {
  const bool is_baseline = of.contestant.system != kOperator.system;
  const std::string& workload = is_baseline ? of.workload.name : of.workload.neighbour;
  const Contestant contestant = is_baseline ? kOperator : of.contestant;
  for (const Measurement& other : all) {
    if (other.workload.name == workload && other.contestant == contestant) return &other;
  }
  return nullptr;
}

// Names in workloads need no escaping.
std::string JsonList(const std::vector<std::string>& names) {
  return names.empty() ? "[]" : absl::StrFormat(R"(["%s"])", absl::StrJoin(names, R"(", ")"));
}

void AppendAggregate(std::string* out, const AggregateSpec& aggregate) {
  absl::StrAppendFormat(out, R"({"function": "%s", "columns": %s})", aggregate.function,
                        JsonList(aggregate.columns));
}

void AppendWorkload(std::string* out, const Workload& workload) {
  const Generator tiny(Resize(workload, {.max_rows = 0}).value(), /*seed=*/0);
  std::vector<std::string> modified;
  for (const size_t column : tiny.modified_columns())
    modified.push_back(tiny.schema()[column].name);
  const bool deletes = workload.traffic == Traffic::kWindow || workload.traffic == Traffic::kMixed;
  absl::StrAppendFormat(
      out,
      R"({"name": "%s", "rows": %d, "tick_changes": %d, "ticks": %d, "warmup_ticks": %d, )"
      R"("keys": %s, "aggregates": [%s], "modified_columns": %s, "has_deletes": %v})",
      workload.name, workload.rows, workload.tick_changes, workload.ticks, workload.warmup_ticks,
      JsonList(tiny.keys()), absl::StrJoin(workload.aggregates, ", ", AppendAggregate),
      JsonList(modified), deletes);
}

void AppendMeasurement(std::string* out, const Measurement& m) {
  absl::StrAppendFormat(
      out,
      R"({"workload": "%s", "route": "%s", "system": "%s", "ns_per_change": %g, )"
      R"("p50_tick_us": %g, "p99_tick_us": %g, "max_tick_us": %g, "peak_bytes": %d, )"
      R"("load_seconds": %g, "rows": %d, "ticks": %d})",
      m.workload.name, m.contestant.route, m.contestant.system, m.ns_per_change, m.p50_tick_us,
      m.p99_tick_us, m.max_tick_us, m.bytes, m.load_seconds, m.workload.rows, m.workload.ticks);
}

}  // namespace

std::string TableHeader() {
  return absl::StrFormat("%-22s %-8s %-11s %9s %9s %9s %9s %7s %7s %8s  %s\n", "workload", "route",
                         "system", "ns/change", "p50 us", "p99 us", "max us", "load s", "MB",
                         "B/group", "time against");
}

std::string TableRow(absl::Span<const Measurement> so_far) {
  const Measurement& m = so_far.back();
  std::string text = absl::StrFormat(
      "%-22s %-8s %-11s %9.2f %9.1f %9.1f %9.1f %7.3f %7.1f %8.0f", m.workload.name,
      m.contestant.route, m.contestant.system, m.ns_per_change, m.p50_tick_us, m.p99_tick_us,
      m.max_tick_us, m.load_seconds, m.bytes / 1e6, static_cast<double>(m.bytes) / m.groups);
  if (const Measurement* reference = FindReference(m, so_far)) {
    absl::StrAppendFormat(&text, "  %.2fx %s", m.ns_per_change / reference->ns_per_change,
                          m.workload.neighbour.empty() ? kOperator.system : m.workload.neighbour);
  }
  text += '\n';
  for (const auto& [name, time] : m.phases) {
    absl::StrAppendFormat(&text, "    %-38s %9.2f\n", name,
                          static_cast<double>(time.count()) / m.changes);
  }
  for (const auto& [part, bytes] : m.memory) {
    absl::StrAppendFormat(&text, "    %-86s %7.1f\n", part, bytes / 1e6);
  }
  return text;
}

std::string GeometricMeans(absl::Span<const Measurement> all) {
  std::string text;
  for (const Contestant baseline : {kPlain, kPlainFlags}) {
    double log_sum = 0;
    int count = 0;
    for (const Measurement& m : all) {
      const Measurement* ours = m.contestant == baseline ? FindReference(m, all) : nullptr;
      if (ours == nullptr) continue;
      log_sum += std::log(m.ns_per_change / ours->ns_per_change);
      ++count;
    }
    if (count < 2) continue;
    absl::StrAppendFormat(&text, "tickset is %.2fx as fast as %s (geometric mean of %d)\n",
                          std::exp(log_sum / count), baseline.system, count);
  }
  return text;
}

std::string ToJson(absl::Span<const Measurement> all) {
  return absl::StrFormat("[\n%s\n]\n", absl::StrJoin(all, ",\n", AppendMeasurement));
}

std::string ToJson(absl::Span<const Workload> workloads) {
  return absl::StrFormat("[\n%s\n]\n", absl::StrJoin(workloads, ",\n", AppendWorkload));
}

}  // namespace tickset::bench
