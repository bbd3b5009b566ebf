#include "tickset/rowset/random_builder.h"

#include <algorithm>
#include <utility>

#include "hwy/contrib/sort/vqsort.h"

#include "tickset/rowset/internal/range_writer.h"

namespace tickset {
namespace {

void SortKeys(std::vector<RowKey>& keys) {
  if (std::ranges::is_sorted(keys)) return;
#if HWY_MAJOR > 1 || HWY_MINOR > 0
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
#else
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
#endif
}

}  // namespace

void RandomBuilder::AddKeys(absl::Span<const RowKey> keys) {
  while (!keys.empty()) {
    const absl::Span<const RowKey> part = keys.subspan(0, buffer_limit_ - keys_.size());
    keys_.insert(keys_.end(), part.begin(), part.end());
    keys.remove_prefix(part.size());
    if (keys_.size() >= buffer_limit_) Flush();
  }
}

void RandomBuilder::AddRange(RowKey first, RowKey last) {
  const RowRange range = {first, last};
  if (!range.valid()) return status_.Update(CheckRange(range));
  ranges_.push_back(range);
  if (ranges_.size() >= buffer_limit_) Flush();
}

RowSet RandomBuilder::TakeKeys() {
  if (keys_.empty()) return {};
  SortKeys(keys_);
  internal::RangeWriter out;
  if (keys_.back() > kMaxRowKey) {
    status_.Update(CheckRange({keys_.back(), keys_.back()}));
  } else {
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
    for (const RowKey key : keys_) out.Append({key, key});
  }
  keys_.clear();
  return RowSet(out.Finish());
}

RowSet RandomBuilder::TakeRanges() {
  if (ranges_.empty()) return {};
  if (!std::ranges::is_sorted(ranges_, {}, &RowRange::first))
    std::ranges::sort(ranges_, {}, &RowRange::first);
  internal::RangeWriter out;
  RowKey end = 0;
  for (const RowRange range : ranges_) {
    if (range.last < end) continue;
    out.Append({std::max(range.first, end), range.last});
    end = range.last + 1;
  }
  ranges_.clear();
  return RowSet(out.Finish());
}

void RandomBuilder::Flush() {
  built_ |= TakeKeys() | TakeRanges();
  // A merge may rewrite the whole set, so the buffer grows with it to keep the total linear.
  buffer_limit_ = std::max(kMinBuffer, built_.MemoryBytes() / sizeof(RowKey));
}

absl::StatusOr<RowSet> RandomBuilder::Build() {
  RowSet set = std::exchange(built_, {}) | (TakeKeys() | TakeRanges());
  buffer_limit_ = kMinBuffer;
  if (!status_.ok()) return std::exchange(status_, absl::OkStatus());
  return set;
}

}  // namespace tickset
