// The bytes in which an accumulator's state travels to another group-by.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tickset {

class StateWriter {
 public:
  void PutUnsigned(uint64_t number);
  void PutSigned(int64_t number);
  void PutBytes(std::string_view bytes);
  // For a state that has no such form.
  void Fail(const absl::Status& cause) { status_.Update(cause); }

  const absl::Status& status() const { return status_; }
  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
  absl::Status status_;
};

// Takes what a StateWriter put, in the same order. After a failure it gives only zeros and empty
// bytes, so a state need check ok() only where it loops.
class StateReader {
 public:
  // The states that one group-by merges stand for no more rows. Exact sums rely on that.
  static constexpr int64_t kMaxRows = int64_t{1} << 46;

  // `bytes` start with the number of rows in the group.
  explicit StateReader(std::string_view bytes);

  uint64_t TakeUnsigned(uint64_t most = UINT64_MAX);
  int64_t TakeSigned();
  std::string_view TakeBytes();
  // A count of some of the group's rows, which was put as unsigned.
  int64_t TakeRows() { return static_cast<int64_t>(TakeUnsigned(rows_)); }
  // Fails unless `holds`. Returns ok().
  bool Require(bool holds) { return ok_ = ok_ && holds; }

  int64_t rows() const { return rows_; }
  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
  int64_t rows_;
};

}  // namespace tickset
