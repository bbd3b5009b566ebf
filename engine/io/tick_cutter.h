#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/engine/io/log_reader.h"

namespace tickset::io {

// The lines of one tick. It shares the chunks that hold them.
struct LogTick {
  struct Part {
    std::shared_ptr<const LogChunk> chunk;
    size_t offset = 0;
    size_t size = 0;
  };

  // Of one line, counted from 0 within the tick, and of them all.
  std::string Place(size_t line) const;
  std::string Place() const;
  // Appends the tick column's cell, or else the number.
  void AppendLabel(ColumnBuffer& out) const;

  uint64_t number = 0;  // From 1.
  size_t size = 0;
  std::vector<Part> parts;
};

struct TickRule {
  // Applies where the log has no tick column.
  uint64_t max_lines = 10'000;
  // Applies to pipes. With a tick column, the silence that ends a tick; or else its longest life.
  std::optional<std::chrono::milliseconds> time;
};

// Groups a log's lines into ticks. The reader must outlive it.
class TickCutter {
 public:
  TickCutter(LogReader& reader, TickRule rule);

  // kIdle comes several times a second while a tick is incomplete. A failure loses that tick.
  enum class Event { kTick, kIdle, kEnd, kNewSchema };
  absl::StatusOr<Event> Next();

  // Until the next call. After kIdle, it has the lines so far.
  const LogTick& tick() const { return tick_; }
  // Ends the tick early, and returns whether it has lines and is whole without those to come.
  bool CutShort();

 private:
  using Clock = std::chrono::steady_clock;

  // Moves lines of the chunk to the tick, and returns whether that completes it.
  bool TakeLines();
  bool StartsNewTick(const LogChunk& next) const;
  Event Complete();

  LogReader& reader_;
  TickRule rule_;
  bool has_tick_column_;
  LogTick tick_;
  bool is_complete_ = false;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::shared_ptr<const LogChunk> chunk_ = std::make_shared<LogChunk>();
  size_t offset_ = 0;
  size_t next_start_ = 0;  // In the chunk's tick_starts.
};

}  // namespace tickset::io
