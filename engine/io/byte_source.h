#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace arrow::io {
class InputStream;
class RandomAccessFile;
}  // namespace arrow::io

namespace tickset::io {

// The bytes of a file or pipe as they arrive, out of gzip or zstd if they are in one.
// For one thread at a time.
class ByteSource {
 public:
  // "-" is standard input. Any wait for a pipe fails with Aborted soon after `stop` is set, which
  // must outlive the source.
  static absl::StatusOr<std::unique_ptr<ByteSource>> Open(const std::string& path,
                                                          const std::atomic<bool>& stop);
  ~ByteSource();

  // The first few bytes, for telling formats apart. They are still to be read.
  std::string_view start() const { return start_; }
  // How much of a file has been read, from 0 to 1.
  double progress() const;

  // Appends up to `limit` bytes, and waits only for the first. False at the end.
  absl::StatusOr<bool> Read(size_t limit, std::string& out);
  // Whether bytes, or the end, come within `patience`.
  bool Ready(std::chrono::milliseconds patience) const;

  // Each of these stands in for Read, and must not outlive the source.
  std::shared_ptr<arrow::io::InputStream> AsStream();
  // What cannot be read in any order is first copied to a temporary file.
  absl::StatusOr<std::shared_ptr<arrow::io::RandomAccessFile>> AsFile();

 private:
  class Stream;

  explicit ByteSource(const std::atomic<bool>& stop) : stop_(stop) {}
  absl::Status ReadStart();
  absl::StatusOr<size_t> ReadSome(size_t limit, char* out);

  const std::atomic<bool>& stop_;
  // Bytes come from the descriptor, or else from `decompressed_`, which reads `compressed_`.
  int descriptor_ = -1;
  std::unique_ptr<ByteSource> compressed_;
  std::shared_ptr<arrow::io::InputStream> decompressed_;
  uint64_t file_size_ = 0;  // 0 for a pipe.
  uint64_t position_ = 0;
  std::string start_;
  size_t start_unread_ = 0;
};

}  // namespace tickset::io
