#include "tickset/rowset/random_builder.h"

#include <algorithm>
#include <utility>

#include "tickset/rowset/internal/range_writer.h"
#include "tickset/rowset/internal/sort_keys.h"

namespace tickset {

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
  internal::SortKeys(absl::MakeSpan(keys_));
  internal::RangeWriter out;
  if (keys_.back() > kMaxRowKey) {
    status_.Update(CheckRange({keys_.back(), keys_.back()}));
  } else {
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
    out.AppendKeys(keys_);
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
