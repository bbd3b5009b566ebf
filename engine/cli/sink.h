// Where the result of a replay goes.
#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/engine/cli/replay_settings.h"
#include "tickset/engine/io/result_rows.h"
#include "tickset/engine/io/table_writer.h"

namespace tickset::cli {

using Clock = std::chrono::steady_clock;

class Sink {
 public:
  virtual ~Sink() = default;

  // Called while the tick's update can still be read.
  virtual absl::Status OnTick(const io::LogTick& tick) = 0;
  // Called now and then between ticks.
  virtual absl::Status OnIdle() { return absl::OkStatus(); }
  // Not called if the replay fails or starts over, and then no file is left.
  virtual absl::Status Finish() = 0;
};

// The settings and the plan must outlive each of these.
using MadeSink = absl::StatusOr<std::unique_ptr<Sink>>;
MadeSink MakeResultSink(const ReplaySettings& settings, const Plan& plan);
MadeSink MakeChangesSink(const ReplaySettings& settings, const Plan& plan,
                         const std::optional<DataType>& tick_type);
MadeSink MakeWatchSink(const ReplaySettings& settings, const Plan& plan);
std::unique_ptr<Sink> MakeProgressSink();

// The file that -o names, with a writer of the right format.
struct Output {
  static absl::StatusOr<Output> Open(const ReplaySettings& settings, const Schema& schema);
  absl::Status Close() const;

  std::unique_ptr<io::OutputFile> file;
  std::unique_ptr<io::TableWriter> writer;
};

// The whole result, as --sort and --limit want it.
class SortedResult {
 public:
  static absl::StatusOr<SortedResult> Make(const ReplaySettings& settings, const Plan& plan);

  // O(groups), and a sort of at most `most_rows`.
  absl::Status Refresh(size_t most_rows = std::numeric_limits<size_t>::max());

  // The result's rows, in the order of their row keys, and the positions of those to show.
  const io::ResultRows& rows() const { return rows_; }
  const std::vector<uint32_t>& order() const { return order_; }

 private:
  SortedResult(const Plan& plan, size_t limit);

  const TickingTable& table_;
  io::ResultRows rows_;
  std::vector<io::SortColumn> by_;
  size_t limit_;
  std::vector<uint32_t> order_;
};

// Spaces out work that costs the whole result, so that it never takes most of the time.
class Pacer {
 public:
  explicit Pacer(Clock::duration period) : period_(period) {}

  template <typename Work>
  absl::Status RunIfDue(Work work) {
    const Clock::time_point start = Clock::now();
    if (start < next_) return absl::OkStatus();
    absl::Status status = work();
    const Clock::time_point end = Clock::now();
    next_ = std::max(start + period_, end + 3 * (end - start));
    return status;
  }

 private:
  Clock::duration period_;
  Clock::time_point next_;
};

}  // namespace tickset::cli
