#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tickset::io {

// A file that appears whole, at Commit, or not at all. Standard output, pipes and devices, which
// cannot be replaced, are written as they go. Writes are not buffered. For one thread at a time.
class OutputFile {
 public:
  // An empty path or "-" is standard output.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Open(const std::string& path);
  static absl::Status WriteWhole(const std::string& path, std::string_view bytes);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_terminal() const;
  bool is_read_as_written() const { return temporary_path_.empty(); }

  // Cancelled if this is a pipe that nobody reads any more.
  absl::Status Write(std::string_view bytes);
  absl::Status Commit();

 private:
  OutputFile() = default;
  absl::Status Failure() const;

  std::string path_;
  std::string temporary_path_;  // Empty unless a rename is still to come.
  int descriptor_ = -1;
};

}  // namespace tickset::io
