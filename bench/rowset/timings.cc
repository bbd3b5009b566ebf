#include "tickset/bench/rowset/timings.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>

namespace tickset::bench {
namespace {

struct Collector : benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.skipped) continue;
      const double time = run.GetAdjustedRealTime();
      double& best = timings.try_emplace(run.run_name.function_name, time).first->second;
      best = std::min(best, time);
    }
  }

  Timings timings;
};

}  // namespace

Timings RunRegistered(int argc, char** argv) {
  std::string min_time = "--benchmark_min_time=0.02s";
  std::string repetitions = "--benchmark_repetitions=3";
  std::vector<char*> arguments = {argv[0], min_time.data(), repetitions.data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) std::exit(2);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  return collector.timings;
}

void Register(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(name, body);
}

void RequireEqual(bool equal, const std::string& what) {
  if (equal) return;
  std::cerr << "The results differ for " << what << '\n';
  std::exit(1);
}

double GeometricMean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace tickset::bench
