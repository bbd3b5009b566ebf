#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/rowset/row_set.h"

namespace tickset {
namespace internal {
class RangeWriter;
}

// Builds a RowSet from strictly ascending keys and ranges, at O(1) each. It allocates nothing until
// it is given a key. One builder serves one thread.
class SequentialBuilder {
 public:
  SequentialBuilder();
  SequentialBuilder(SequentialBuilder&&) noexcept;
  SequentialBuilder& operator=(SequentialBuilder&&) noexcept;
  ~SequentialBuilder();

  void AppendKey(RowKey key) { AppendRange(key, key); }
  void AppendKeys(absl::Span<const RowKey> keys);
  void AppendRange(RowKey first, RowKey last) {
    if (first == end_ && RowRange{first, last}.valid()) {
      end_ = last + 1;
    } else {
      StartRange({first, last});
    }
  }

  // Fails, naming the first fault, if anything was out of order, reversed or above kMaxRowKey.
  // Either way the builder is then empty and can be used again.
  absl::StatusOr<RowSet> Build();

 private:
  void StartRange(RowRange range);
  void FlushRange();
  internal::RangeWriter& writer();

  // The keys from first_ up to end_ are not written yet.
  RowKey first_ = 0;
  RowKey end_ = 0;
  absl::Status status_;
  std::unique_ptr<internal::RangeWriter> writer_;
};

}  // namespace tickset
