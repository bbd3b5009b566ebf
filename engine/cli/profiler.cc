#include "tickset/engine/cli/profiler.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "spdlog/logger.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/profile_report.h"
#include "tickset/engine/io/errors.h"

namespace tickset::cli {
namespace {

constexpr size_t kHotKeysPerTick = 16;
constexpr size_t kHotKeysPerPeriod = 128;
constexpr size_t kHotKeysShown = 12;
constexpr size_t kSlowTicksShown = 5;
constexpr size_t kMaxPeriods = 256;

using RowsByKey = absl::flat_hash_map<std::string, uint64_t>;

double Seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

std::vector<HotKey> Hottest(const RowsByKey& rows_by_key, size_t count) {
  std::vector<HotKey> keys;
  for (const auto& [key, rows] : rows_by_key) keys.push_back({key, rows});
  std::ranges::sort(keys, [](const HotKey& a, const HotKey& b) {
    return std::tie(b.rows, a.key) < std::tie(a.rows, b.key);
  });
  keys.resize(std::min(keys.size(), count));
  return keys;
}

void ForgetColdKeys(RowsByKey& rows_by_key) {
  if (rows_by_key.size() < 2 * kHotKeysPerPeriod) return;
  const std::vector<HotKey> kept = Hottest(rows_by_key, kHotKeysPerPeriod);
  rows_by_key.clear();
  for (const auto& [key, rows] : kept) rows_by_key[key] = rows;
}

void MergePairs(std::vector<Period>& periods) {
  for (size_t i = 0; i < periods.size() / 2; ++i) {
    Period merged = std::move(periods[2 * i]);
    const Period& next = periods[2 * i + 1];
    merged.ticks += next.ticks;
    merged.seconds += next.seconds;
    merged.longest_seconds = std::max(merged.longest_seconds, next.longest_seconds);
    merged.bytes = std::max(merged.bytes, next.bytes);
    for (const auto& [key, rows] : next.rows_by_key) merged.rows_by_key[key] += rows;
    ForgetColdKeys(merged.rows_by_key);
    periods[i] = std::move(merged);
  }
  periods.resize(periods.size() / 2);
}

// By nearest rank.
double Quantile(absl::Span<float> values, double share) {
  if (values.empty()) return 0;
  float* at = values.begin() + static_cast<size_t>(std::ceil(share * values.size())) - 1;
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Profiler>> Profiler::Make(const ReplayFlags& flags, Plan& plan,
                                                         std::shared_ptr<spdlog::logger> logger) {
  std::unique_ptr<Profiler> profiler(new Profiler(flags, plan));
  profiler->logger_ = std::move(logger);
  plan.group_by().set_profiling(true);
  // A report that cannot be written should fail before the replay, not after it.
  for (const std::string& path : {flags.json, flags.html}) {
    TICKSET_RETURN_IF_ERROR(io::WrongCall(io::OutputFile::Open(path).status()));
  }
  if (!flags.trace.empty()) {
    TICKSET_ASSIGN_OR_RETURN(profiler->trace_, io::WrongCall(io::OutputFile::Open(flags.trace)));
    profiler->trace_text_ = kTraceStart;
  }
  return profiler;
}

double Profiler::EndLap() {
  const Clock::time_point now = Clock::now();
  return Seconds(now - std::exchange(lap_start_, now));
}

void Profiler::AddTime(std::string_view phase, double seconds) {
  auto found = std::ranges::find(profile_.phases, phase, &Phase::name);
  if (found == profile_.phases.end()) found = profile_.phases.insert(found, {std::string(phase)});
  found->seconds += seconds;
}

void Profiler::Lap(std::string_view phase) {
  const double start = Seconds(lap_start_ - start_);
  const double seconds = EndLap();
  AddTime(phase, seconds);
  if (trace_) AppendTraceSpan(phase, start, seconds, trace_text_);
}

void Profiler::SplitIntoPhases(double seconds) {
  size_t count = 0;
  const auto add = [&](std::string_view name, double time) {
    if (count == tick_phases_.size()) tick_phases_.push_back({std::string(name)});
    tick_phases_[count++].seconds = time;
    seconds -= time;
  };
  for (const auto& [name, table] : plan_.steps()) {
    if (table == &plan_.group_by()) {
      for (const auto& [phase, time] : plan_.group_by().counters().phases)
        add(phase, Seconds(time));
    } else {
      add(table == &plan_.source() ? "source table" : name, Seconds(plan_.graph().TimeIn(*table)));
    }
  }
  add("staging and dispatch", std::max(seconds, 0.0));
}

TickRecord Profiler::Record(const io::LogTick& tick, double seconds) const {
  TickRecord record{.number = tick.number,
                    .place = tick.Place(),
                    .rows = tick.size,
                    .seconds = seconds,
                    .phases = tick_phases_,
                    .top_key = hot_keys_.empty() ? HotKey() : hot_keys_.front(),
                    .events = plan_.group_by().counters().events};
  std::ranges::stable_sort(record.phases, std::greater(), &Phase::seconds);
  const StorageEvents& source = plan_.source().counters().events;
  record.events.index_splits += source.index_splits;
  record.events.index_merges += source.index_merges;
  record.events.pages_allocated += source.pages_allocated;
  record.events.pages_released += source.pages_released;
  return record;
}

absl::Status Profiler::OnTick(const io::LogTick& tick) {
  const double start = Seconds(lap_start_ - start_);
  const double seconds = EndLap();
  const bool is_slow = flags_.slow_tick_ms && seconds * 1000 > *flags_.slow_tick_ms;
  if (!is_slow && !flags_.profile) return absl::OkStatus();
  SplitIntoPhases(seconds);
  hot_keys_ = plan_.group_by().HottestKeys(plan_.key_count() > 0 ? kHotKeysPerTick : 0);
  if (is_slow) {
    logger_->log(spdlog::level::warn,
                 spdlog::string_view_t("slow " + DescribeTick(Record(tick, seconds), "; ")));
  }
  if (flags_.profile) {
    Count(tick, seconds);
    Chart(tick, seconds);
  }
  if (trace_) {
    AppendTraceTick(Record(tick, seconds), tick_phases_, start, bytes_, trace_text_);
    if (trace_text_.size() > 1 << 16) {
      TICKSET_RETURN_IF_ERROR(trace_->Write(trace_text_));
      trace_text_.clear();
    }
  }
  const Clock::time_point now = Clock::now();
  own_time_ += now - std::exchange(lap_start_, now);
  return absl::OkStatus();
}

void Profiler::Count(const io::LogTick& tick, double seconds) {
  for (const Phase& phase : tick_phases_) AddTime(phase.name, phase.seconds);
  profile_.rows += tick.size;
  profile_.ticks += 1;
  profile_.apply_seconds += seconds;
  latencies_.push_back(static_cast<float>(seconds));
  if (tick.number <= flags_.load_ticks) {
    profile_.load = {profile_.ticks, profile_.rows, profile_.apply_seconds};
  }

  const TickCounters& counters = plan_.group_by().counters();
  profile_.groups_added += counters.groups_added;
  profile_.groups_freed += counters.groups_removed;
  profile_.slots_touched += counters.slots_touched;
  const Update& update = plan_.group_by().update();
  Profile::OutputSet* totals = profile_.output_sets.data();
  for (const RowSet* rows : {&update.added, &update.removed, &update.modified}) {
    totals->ticks += rows->empty() ? 0 : 1;
    totals->rows += rows->size();
    for ([[maybe_unused]] const RowRange range : rows->ranges()) ++totals->ranges;
    profile_.rows_reported += rows->size();
    ++totals;
  }

  // The load would crowd out the ticks of interest, so it stays only if there is nothing else.
  std::vector<TickRecord>& slowest = profile_.slowest_ticks;
  if (tick.number == flags_.load_ticks + 1) slowest.clear();
  if (slowest.size() < kSlowTicksShown || seconds > slowest.back().seconds) {
    slowest.insert(std::ranges::upper_bound(slowest, seconds, std::greater(), &TickRecord::seconds),
                   Record(tick, seconds));
    slowest.resize(std::min(slowest.size(), kSlowTicksShown));
  }
}

void Profiler::Chart(const io::LogTick& tick, double seconds) {
  if (lap_start_ >= next_memory_check_) MeasureMemory();
  std::vector<Period>& periods = profile_.periods;
  if (periods.empty() || periods.back().ticks == ticks_per_period_) {
    if (periods.size() == kMaxPeriods) {
      MergePairs(periods);
      ticks_per_period_ *= 2;
    }
    periods.push_back({.first_tick = tick.number});
  }
  Period& period = periods.back();
  period.ticks += 1;
  period.seconds += seconds;
  period.longest_seconds = std::max(period.longest_seconds, seconds);
  period.bytes = std::max(period.bytes, bytes_);
  for (const auto& [key, rows] : hot_keys_) period.rows_by_key[key] += rows;
  ForgetColdKeys(period.rows_by_key);
}

// This can cost O(groups), so where it is slow it is done less often.
void Profiler::MeasureMemory() {
  const Clock::time_point start = Clock::now();
  std::vector<MemoryUse> parts = plan_.source().Memory();
  for (MemoryUse& part : plan_.group_by().Memory()) parts.push_back(std::move(part));
  bytes_ = 0;
  for (const MemoryUse& part : parts) bytes_ += part.bytes;
  if (bytes_ >= profile_.peak_bytes) {
    profile_.peak_bytes = bytes_;
    profile_.memory = std::move(parts);
  }
  const Clock::time_point end = Clock::now();
  next_memory_check_ = end + 4 * (end - start);
}

absl::StatusOr<Profile> Profiler::Finish() {
  profile_.seconds = Seconds(lap_start_ - start_ - own_time_);
  profile_.groups_live = plan_.group_by().rows().size();
  MeasureMemory();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  profile_.peak_process_bytes = static_cast<uint64_t>(usage.ru_maxrss) * 1024;

  absl::Span<float> steady = absl::MakeSpan(latencies_);
  if (steady.size() > flags_.load_ticks) steady.remove_prefix(flags_.load_ticks);
  profile_.p50_seconds = Quantile(steady, 0.5);
  profile_.p99_seconds = Quantile(steady, 0.99);
  profile_.max_seconds = Quantile(steady, 1);

  RowsByKey rows_by_key;
  for (const Period& period : profile_.periods) {
    for (const auto& [key, rows] : period.rows_by_key) rows_by_key[key] += rows;
  }
  profile_.hottest_keys = Hottest(rows_by_key, kHotKeysShown);

  if (trace_) {
    TICKSET_RETURN_IF_ERROR(trace_->Write(trace_text_.append(kTraceEnd)));
    TICKSET_RETURN_IF_ERROR(trace_->Commit());
  }
  return std::move(profile_);
}

}  // namespace tickset::cli
