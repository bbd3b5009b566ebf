// `./run bench group_by`: plays workloads through tickset and the plain baseline.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_format.h"

#include "tickset/bench/group_by/agreement.h"
#include "tickset/bench/group_by/measure.h"
#include "tickset/bench/group_by/report.h"
#include "tickset/bench/group_by/system.h"
#include "tickset/bench/workloads/catalog.h"
#include "tickset/engine/io/table_writer.h"

ABSL_FLAG(std::string, route, "", "Only this route: operator or keyed.");
ABSL_FLAG(std::string, system, "", "Only this system: tickset, plain or plain-flags.");
ABSL_FLAG(double, scale, 1, "Multiplies the rows, the groups and the size of a tick.");
ABSL_FLAG(std::optional<uint64_t>, max_rows, std::nullopt, "Shrinks the table, but not the ticks.");
ABSL_FLAG(uint64_t, seed, 1, "Of the generator.");
ABSL_FLAG(std::optional<uint64_t>, ticks, std::nullopt, "Ticks after the load. 0 times the load.");
ABSL_FLAG(size_t, threads, 1, "For tickset's group-by.");
ABSL_FLAG(int, repeat, 1, "Runs each this many times, and reports the fastest.");
ABSL_FLAG(bool, phases, false, "Also prints ns a change for each phase, and MB for each part.");
ABSL_FLAG(std::string, json, "", "Also writes the figures to this file.");
ABSL_FLAG(std::string, result, "", "Writes the final result, unchecked, to this Parquet file.");
ABSL_FLAG(bool, describe, false, "Prints the workloads as JSON, and runs nothing.");

namespace tickset::bench {
namespace {

// Sums of plain doubles drift.
constexpr double kBaselineTolerance = 1e-6;

std::string Usage() {
  std::string usage = "./run bench group_by [SUITE | WORKLOAD]... [OPTION]...\n\nSuites:";
  for (const Suite& suite : Suites()) {
    absl::StrAppendFormat(&usage, "\n  %-12s %s", suite.name, suite.summary);
  }
  return usage;
}

std::vector<Workload> ChooseWorkloads(absl::Span<char* const> names) {
  const std::vector<Suite> suites = Suites();
  std::vector<Workload> chosen = names.empty() ? suites.front().workloads : std::vector<Workload>();
  for (const std::string_view name : names) {
    const auto suite = std::ranges::find(suites, name, &Suite::name);
    if (suite == suites.end()) {
      chosen.push_back(FindWorkload(name).value());
    } else {
      chosen.insert(chosen.end(), suite->workloads.begin(), suite->workloads.end());
    }
  }
  const Sizing sizing = {absl::GetFlag(FLAGS_scale), absl::GetFlag(FLAGS_max_rows),
                         absl::GetFlag(FLAGS_ticks)};
  for (Workload& workload : chosen) workload = Resize(workload, sizing).value();
  return chosen;
}

std::vector<Contestant> ChooseContestants() {
  const auto allows = [](const std::string& flag, std::string_view name) {
    return flag.empty() || flag == name;
  };
  std::vector<Contestant> chosen;
  for (const Contestant contestant : {kOperator, kPlain, kPlainFlags, kKeyed}) {
    if (allows(absl::GetFlag(FLAGS_route), contestant.route) &&
        allows(absl::GetFlag(FLAGS_system), contestant.system)) {
      chosen.push_back(contestant);
    }
  }
  if (chosen.empty()) throw std::runtime_error("No system fits that --route and --system.");
  return chosen;
}

std::optional<Measurement> MeasureFastest(const Workload& workload, Contestant contestant,
                                          RunOptions options) {
  std::optional<Measurement> fastest = Measure(workload, contestant, options);
  options.take_result = nullptr;
  for (int run = 1; fastest && run < absl::GetFlag(FLAGS_repeat); ++run) {
    const std::optional<Measurement> again = Measure(workload, contestant, options);
    if (again->ns_per_change < fastest->ns_per_change) fastest = again;
  }
  return fastest;
}

void WriteResult(const Batch& result, size_t /*key_count*/) {
  const auto file = io::OutputFile::Open(absl::GetFlag(FLAGS_result)).value();
  const auto writer = io::TableWriter::Make(io::Format::kParquet, result.schema(), *file).value();
  Check(writer->Write(result));
  Check(writer->Finish());
  Check(file->Commit());
}

// Checks each contestant's result against the first's.
void Race(const Workload& workload, absl::Span<const Contestant> contestants,
          std::vector<Measurement>& all) {
  std::optional<ComparableResult> expected;
  for (const Contestant contestant : contestants) {
    const auto check = [&](const Batch& result, size_t key_count) {
      if (!expected) {
        expected.emplace(result, key_count);
        return;
      }
      const bool is_exact = contestant == kKeyed;
      const absl::Status status =
          expected->Check({result, key_count}, is_exact ? 0 : kBaselineTolerance);
      if (status.ok()) return;
      throw std::runtime_error(absl::StrFormat("%s, %s route: %s disagrees: %s", workload.name,
                                               contestant.route, contestant.system,
                                               status.message()));
    };
    RunOptions options = {absl::GetFlag(FLAGS_seed), absl::GetFlag(FLAGS_phases),
                          absl::GetFlag(FLAGS_threads)};
    if (contestants.size() > 1) options.take_result = check;
    if (!absl::GetFlag(FLAGS_result).empty()) options.take_result = WriteResult;
    if (std::optional<Measurement> measurement = MeasureFastest(workload, contestant, options)) {
      all.push_back(*std::move(measurement));
      std::cout << TableRow(all) << std::flush;
    }
  }
}

void Run(absl::Span<char* const> names) {
  const std::vector<Workload> workloads = ChooseWorkloads(names);
  if (absl::GetFlag(FLAGS_describe)) {
    std::cout << ToJson(workloads);
    return;
  }
  const std::vector<Contestant> contestants = ChooseContestants();
  std::cout << TableHeader();
  std::vector<Measurement> all;
  for (const Workload& workload : workloads) Race(workload, contestants, all);
  std::cout << GeometricMeans(all);
  const std::string path = absl::GetFlag(FLAGS_json);
  if (!path.empty() && !(std::ofstream(path) << ToJson(all) << std::flush)) {
    throw std::runtime_error("Cannot write " + path);
  }
}

}  // namespace
}  // namespace tickset::bench

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(tickset::bench::Usage());
  const std::vector<char*> words = absl::ParseCommandLine(argc, argv);
  try {
    tickset::bench::Run(absl::MakeConstSpan(words).subspan(1));
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
