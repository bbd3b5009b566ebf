#include "tickset/bench/group_by/measure.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>

#include "tickset/bench/group_by/system.h"

namespace tickset::bench {
namespace {

using Clock = std::chrono::steady_clock;

uint64_t ResidentBytes() {
  malloc_trim(0);
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

std::unique_ptr<System> MakeSystem(Contestant contestant, const Generator& generator,
                                   const Host& host, const Setup& setup) {
  if (contestant == kOperator) return MakeOperatorRoute(generator, host, setup);
  if (contestant == kKeyed) return MakeKeyedRoute(generator, setup);
  return MakePlainBaseline(generator, host,
                           contestant == kPlain ? Marking::kEveryRow : Marking::kOncePerSlot);
}

double TickMicroseconds(System& system) {
  const Clock::time_point start = Clock::now();
  system.Tick();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

void AddPhases(const std::vector<PhaseTime>& phases, std::vector<PhaseTime>& totals) {
  totals.resize(phases.size());
  for (size_t i = 0; i < phases.size(); ++i) {
    totals[i] = {phases[i].name, totals[i].time + phases[i].time};
  }
}

void Summarise(std::vector<double> tick_us, Measurement& out) {
  std::ranges::sort(tick_us);
  out.ns_per_change = 1e3 * std::reduce(tick_us.begin(), tick_us.end()) / out.changes;
  out.p50_tick_us = tick_us[tick_us.size() / 2];
  out.p99_tick_us = tick_us[tick_us.size() * 99 / 100];
  out.max_tick_us = tick_us.back();
}

}  // namespace

std::optional<Measurement> Measure(const Workload& workload, Contestant contestant,
                                   const RunOptions& options) {
  Generator generator(workload, options.seed);
  Host host(generator);
  std::unique_ptr<System> system =
      MakeSystem(contestant, generator, host, {options.profile, options.threads});
  if (system == nullptr) return std::nullopt;

  Measurement measurement = {workload, contestant};
  const bool has_host = contestant != kKeyed;
  const uint64_t first_timed_tick = workload.ticks == 0 ? 0 : workload.warmup_ticks + 1;
  std::vector<double> tick_us;
  while (const std::optional<TickLines> lines = generator.Next()) {
    if (has_host) host.Stage(*lines);
    system->Stage(*lines);
    if (lines->tick >= first_timed_tick) measurement.changes += lines->changes.size();
    if (!lines->ends_tick) continue;
    const double microseconds = TickMicroseconds(*system);
    if (has_host) host.EndTick();
    if (lines->tick == 0) measurement.load_seconds = microseconds / 1e6;
    if (lines->tick < first_timed_tick) continue;
    tick_us.push_back(microseconds);
    if (options.profile) AddPhases(system->Phases(), measurement.phases);
  }
  Summarise(std::move(tick_us), measurement);

  measurement.groups = system->groups();
  if (options.profile) measurement.memory = system->Memory();
  if (options.take_result) options.take_result(system->Result(), generator.keys().size());
  const uint64_t with_system = ResidentBytes();
  system.reset();
  measurement.bytes = with_system - std::min(with_system, ResidentBytes());
  return measurement;
}

}  // namespace tickset::bench
