#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "tickset/aggregation/aggregate_plan.h"
#include "tickset/aggregation/counters.h"

namespace tickset {

// Splits a tick's time between its phases. Switched off, a lap is one branch.
class PhaseClock {
 public:
  using Clock = std::chrono::steady_clock;

  enum Phase : size_t {
    kRelease,
    kCheck,
    kInputs,
    kLookUp,
    kMark,
    kResults,
    kRowSets,
    kSharedFold
  };

  explicit PhaseClock(const AggregatePlan& plan, bool has_threads = false) {
    for (const char* name : {"release", "check update", "read columns", "key look-up", "marking",
                             "results", "build row sets"}) {
      phases_.push_back({name});
    }
    if (has_threads) phases_.push_back({"aggregates on several threads"});
    for (const Accumulator& accumulator : plan.accumulators) {
      std::string name = "aggregate " + (accumulator.users.empty() ? "rows" : accumulator.users);
      const auto same = std::ranges::find(phases_, name, &PhaseTime::name);
      accumulator_phases_.push_back(same - phases_.begin());
      if (same == phases_.end()) phases_.push_back({std::move(name)});
    }
  }

  bool on() const { return on_; }
  const std::vector<PhaseTime>& phases() const { return phases_; }

  void Start(bool on, Clock::time_point now) {
    on_ = on;
    last_ = now;
    if (!on) return;
    for (PhaseTime& phase : phases_) phase.time = {};
  }

  // Charges the time since the last lap.
  void Lap(size_t phase) {
    if (!on_) return;
    const Clock::time_point now = Clock::now();
    phases_[phase].time += now - last_;
    last_ = now;
  }
  void LapAccumulator(size_t accumulator) { Lap(accumulator_phases_[accumulator]); }

 private:
  bool on_ = false;
  Clock::time_point last_;
  std::vector<PhaseTime> phases_;
  std::vector<size_t> accumulator_phases_;  // Those with the same users share one.
};

}  // namespace tickset
