#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"

namespace tickset::bench {

// Nanoseconds an iteration, by benchmark name.
using Timings = std::map<std::string, double>;

// Runs what is registered and gives the best repetition of each. It takes Google Benchmark's flags,
// such as --benchmark_filter=REGEX and --benchmark_out=FILE.json, and prints nothing itself.
Timings RunRegistered(int argc, char** argv);

void Register(const std::string& name, const std::function<void(benchmark::State&)>& body);

// Ends the program if two routes disagree.
void RequireEqual(bool equal, const std::string& what);

double GeometricMean(const std::vector<double>& values);

}  // namespace tickset::bench
