#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"

#include "tickset/aggregation/column/batch.h"

namespace tickset::bench {

// A group-by's result in a form that does not depend on its row order or numeric types.
class ComparableResult {
 public:
  ComparableResult(const Batch& result, size_t key_count);

  // Internal, naming the first difference, unless the groups are the same and each cell is within
  // `tolerance` of ours, relative to its size.
  absl::Status Check(const ComparableResult& other, double tolerance) const;

 private:
  std::vector<std::pair<uint64_t, size_t>> rows_;  // Sorted: the hash of a row's key, and the row.
  std::vector<std::vector<double>> aggregates_;
};

}  // namespace tickset::bench
