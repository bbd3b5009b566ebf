#include "tickset/rowset/sequential_builder.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/rowset/internal/range_writer.h"

namespace tickset {

SequentialBuilder::SequentialBuilder() = default;
SequentialBuilder::SequentialBuilder(SequentialBuilder&&) noexcept = default;
SequentialBuilder& SequentialBuilder::operator=(SequentialBuilder&&) noexcept = default;
SequentialBuilder::~SequentialBuilder() = default;

void SequentialBuilder::AppendKeys(absl::Span<const RowKey> keys) {
  if (keys.empty()) return;
  const bool valid = keys.front() >= end_ && keys.back() <= kMaxRowKey &&
                     std::ranges::adjacent_find(keys, std::greater_equal()) == keys.end();
  if (!valid) {
    for (const RowKey key : keys) AppendKey(key);  // To find and name the fault.
  } else if (keys.back() - keys.front() + 1 == keys.size()) {
    AppendRange(keys.front(), keys.back());
  } else {
    FlushRange();
    writer().AppendKeys(keys);
    first_ = end_ = keys.back() + 1;
  }
}

void SequentialBuilder::StartRange(RowRange range) {
  if (!status_.ok()) return;
  if (!range.valid()) {
    status_ = CheckRange(range);
  } else if (range.first < end_) {
    status_ = absl::InvalidArgumentError(
        absl::StrCat("keys must ascend, but ", range.first, " came after ", end_ - 1));
  } else {
    FlushRange();
    first_ = range.first;
    end_ = range.last + 1;
  }
}

internal::RangeWriter& SequentialBuilder::writer() {
  if (writer_ == nullptr) writer_ = std::make_unique<internal::RangeWriter>();
  return *writer_;
}

void SequentialBuilder::FlushRange() {
  if (first_ < end_) writer().Append({first_, end_ - 1});
}

absl::StatusOr<RowSet> SequentialBuilder::Build() {
  FlushRange();
  first_ = end_ = 0;
  RowSet set = writer_ == nullptr ? RowSet() : RowSet(writer_->Finish());
  if (!status_.ok()) return std::exchange(status_, absl::OkStatus());
  return set;
}

}  // namespace tickset
