#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/rowset/row_set.h"

namespace tickset {

// Builds a RowSet from any keys and ranges, in any order and with repeats, at O(log n) each. Its
// memory follows the result, not the number of calls. One builder serves one thread.
class RandomBuilder {
 public:
  void AddKey(RowKey key) {
    keys_.push_back(key);
    if (keys_.size() >= buffer_limit_) Flush();
  }
  void AddKeys(absl::Span<const RowKey> keys);
  void AddRange(RowKey first, RowKey last);
  void AddRowSet(const RowSet& set) { built_ |= set; }

  // Fails, naming a fault, if a range was reversed or a key was above kMaxRowKey. Either way the
  // builder is then empty and can be used again.
  absl::StatusOr<RowSet> Build();

 private:
  static constexpr size_t kMinBuffer = size_t{1} << 16;

  void Flush();
  RowSet TakeKeys();
  RowSet TakeRanges();

  std::vector<RowKey> keys_;
  std::vector<RowRange> ranges_;
  size_t buffer_limit_ = kMinBuffer;
  RowSet built_;
  absl::Status status_;
};

}  // namespace tickset
