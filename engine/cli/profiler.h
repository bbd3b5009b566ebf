#pragma once

#include <chrono>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/engine/cli/profile.h"
#include "tickset/engine/cli/replay_flags.h"
#include "tickset/engine/io/output_file.h"
#include "tickset/engine/io/tick_cutter.h"

namespace tickset::cli {

// Times a replay like a stopwatch: each call ends a lap, so every moment belongs to one phase.
// Without `profile` it only logs slow ticks. With it, it keeps four bytes for each tick.
class Profiler {
 public:
  static constexpr std::string_view kRead = "read";
  static constexpr std::string_view kVerify = "verify";
  static constexpr std::string_view kWrite = "write";

  // The flags and the plan must outlive it.
  static absl::StatusOr<std::unique_ptr<Profiler>> Make(const ReplayFlags& flags, Plan& plan,
                                                        std::shared_ptr<spdlog::logger> logger);

  void Lap(std::string_view phase);
  // Ends a lap that applied `tick`. The time of this call itself counts nowhere.
  absl::Status OnTick(const io::LogTick& tick);
  absl::StatusOr<Profile> Finish();

 private:
  using Clock = std::chrono::steady_clock;

  Profiler(const ReplayFlags& flags, Plan& plan) : flags_(flags), plan_(plan) {}
  double EndLap();
  void AddTime(std::string_view phase, double seconds);
  void SplitIntoPhases(double seconds);
  TickRecord Record(const io::LogTick& tick, double seconds) const;
  void Count(const io::LogTick& tick, double seconds);
  void Chart(const io::LogTick& tick, double seconds);
  void MeasureMemory();

  const ReplayFlags& flags_;
  Plan& plan_;
  std::shared_ptr<spdlog::logger> logger_;
  Profile profile_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point lap_start_ = start_;
  Clock::duration own_time_{};
  Clock::time_point next_memory_check_;
  uint64_t bytes_ = 0;
  std::vector<float> latencies_;
  uint64_t ticks_per_period_ = 1;

  // Of the last tick.
  std::vector<Phase> tick_phases_;
  std::vector<HotKey> hot_keys_;

  std::unique_ptr<io::OutputFile> trace_;
  std::string trace_text_;
};

}  // namespace tickset::cli
