// What every input format gives the log reader.
#pragma once

#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/engine/io/byte_source.h"
#include "tickset/engine/io/log_options.h"
#include "tickset/engine/io/origin.h"
#include "tickset/engine/io/text_cell.h"
#include "tickset/engine/source_table.h"

namespace tickset::io {

// Keeps alive whatever text cells point into.
struct TextStore {
  std::string_view Copy(std::string_view text) {
    auto* copy = static_cast<char*>(arena.allocate(text.size() + 1, 1));
    return {copy, text.copy(copy, text.size())};
  }

  std::pmr::monotonic_buffer_resource arena;
  std::shared_ptr<const void> parser;
};

// Consecutive rows of the selected columns.
struct Block {
  struct Column {
    std::vector<TextCell> text;
    // In place of `text`, from formats that have types.
    std::shared_ptr<const ColumnSource> typed;
    // The type that the file gives the column, if any.
    std::optional<DataType> declared;
  };

  // Drops the rows from `row` on, since that one is bad. The earliest failure stands.
  void FailAt(size_t row, const absl::Status& cause);

  size_t size = 0;
  std::vector<Column> columns;
  std::shared_ptr<TextStore> store = std::make_shared<TextStore>();
  // From formats that say these themselves.
  std::vector<LineOp> ops;
  std::vector<Lines::Cell> unchanged;
  // Rows with fewer fields than the header, which only a delete may have. Ascending.
  std::vector<size_t> short_rows;
  Origin origin;
  double progress = 0;  // Through the file, from 0 to 1.
  // What is wrong with the input right after these rows.
  absl::Status failure;
};

struct SelectedColumn {
  size_t position = 0;
  bool is_id = false;
  std::optional<DataType> type;  // If the user gave one.
};

// One open file. Reading is sequential and cheap; the parsing that it leaves to jobs is neither.
class LogFile {
 public:
  using Job = std::function<Block()>;

  virtual ~LogFile() = default;

  // None if the file is empty.
  const std::vector<std::string>& names() const { return names_; }
  // Whether a comma in a number is more likely its decimal mark than not.
  virtual bool suggests_decimal_comma() const { return false; }

  // Called once, before Next.
  virtual absl::Status Select(std::vector<SelectedColumn> columns) = 0;
  // Empty at the end. Jobs may run on any thread, in any order, for as long as the file lives.
  virtual absl::StatusOr<Job> Next() = 0;

 protected:
  std::vector<std::string> names_;
};

// What is needed to open one file. The references must outlive it.
struct FileRequest {
  std::string path;
  std::string name;  // For messages.
  bool can_reread = false;
  const LogOptions& options;
  const std::atomic<bool>& stop;
  // Whether these could be the column names, which tells a header from a title.
  std::function<absl::Status(absl::Span<const std::string>)> check_names;
  // The Debezium table that the files so far were about.
  std::string& table;
};

absl::StatusOr<std::unique_ptr<LogFile>> OpenLogFile(const FileRequest& request);

// The formats that OpenLogFile chooses from.
using OpenedFile = absl::StatusOr<std::unique_ptr<LogFile>>;
OpenedFile OpenCsv(const FileRequest& request, std::unique_ptr<ByteSource> bytes, Format format);
OpenedFile OpenJson(const FileRequest& request, std::unique_ptr<ByteSource> bytes, Format format);
OpenedFile OpenColumnar(const FileRequest& request, std::unique_ptr<ByteSource> bytes,
                        Format format);

}  // namespace tickset::io
