// Streams a log, in any input format, as typed lines.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/engine/io/line_builder.h"
#include "tickset/engine/io/log_chunk.h"
#include "tickset/engine/io/log_options.h"
#include "tickset/engine/io/read_ahead.h"
#include "tickset/engine/query/plan.h"

namespace tickset::io {

// Types are guessed from the first lines. When a later cell needs a wider type, Next says so, and
// the caller begins again with the new schema; SettleTypes spares that for the price of a pass.
//
// It parses on threads of its own, and holds a few megabytes however long the log is. Calls are
// for one thread at a time.
class LogReader {
 public:
  // Reads as far as the first rows. Only the columns that `query` uses are converted.
  // `stop` ends every wait for a pipe. The reader sets it too, when it is destroyed.
  static absl::StatusOr<std::unique_ptr<LogReader>> Open(LogOptions options, Query query,
                                                         std::atomic<bool>& stop);
  ~LogReader();

  Schema schema() const { return builder_.schema(); }
  std::optional<DataType> tick_type() const;
  const std::vector<GuessedColumn>& columns() const { return builder_.columns; }
  // False if any input is a pipe.
  bool can_reread() const { return builder_.can_reread; }

  // Reads the log through, so that the schema will not change. Does nothing with a pipe.
  void SettleTypes();
  // Fails if the query reads a column whose cells could all be taken in two ways.
  absl::Status CheckForDoubt();
  // For when the query does not take the guesses. Each returns whether it changed any, and must be
  // called before Next.
  bool TakeZeroPaddedColumnsAsNumbers();
  bool TakeEmptyColumnsAsText();

  enum class Event { kChunk, kTimeout, kEnd, kNewSchema };
  // Fills `chunk` for kChunk. After kNewSchema the log starts over.
  Event Next(std::chrono::steady_clock::time_point deadline, LogChunk& chunk);

 private:
  using Jobs = ReadAhead<LineBuilder::Built>;

  LogReader(LogOptions options, Query query, std::atomic<bool>& stop);
  absl::Status MeasureFiles();
  absl::Status OpenFirstFile();
  absl::Status ChooseColumns(absl::Span<const std::string> names, std::vector<ColumnUse>& uses);
  absl::Status CheckNames(absl::Span<const std::string> names) const;
  absl::StatusOr<std::vector<SelectedColumn>> FindColumns(
      absl::Span<const std::string> names) const;
  // Leaves `file_` null after the last.
  absl::Status OpenNextFile();
  absl::StatusOr<Jobs::Job> NextJob();
  void Rewind();

  const LogOptions options_;
  const Query query_;
  std::atomic<bool>& stop_;
  std::vector<double> shares_;  // Of the log's bytes, before each file and after the last.
  std::string table_;
  std::vector<std::string> selected_names_;
  std::vector<SelectedColumn> selected_;
  bool has_chosen_ = false;
  LineBuilder builder_;
  bool is_settled_ = false;

  // While there are jobs, these are theirs.
  size_t next_path_ = 0;
  std::shared_ptr<LogFile> file_;
  std::optional<Block> first_block_;
  std::unique_ptr<Jobs> jobs_;
};

}  // namespace tickset::io
