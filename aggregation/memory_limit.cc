#include "tickset/aggregation/memory_limit.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"

namespace tickset {

MemoryLimit::Account::Account(std::shared_ptr<MemoryLimit> limit, Measure measure)
    : limit_(std::move(limit)),
      table_(limit_->tables_.insert(limit_->tables_.end(), std::move(measure))) {}

void MemoryLimit::Charge(uint64_t bytes) {
  if (bytes < allowance_) {
    allowance_ -= bytes;
    return;
  }
  uint64_t total = 0;
  MemoryUse largest;
  for (const Measure& measure : tables_) {
    for (MemoryUse& use : measure()) {
      total += use.bytes;
      if (use.bytes > largest.bytes) largest = std::move(use);
    }
  }
  allowance_ = total > bytes_ ? 0 : std::max(bytes_ - total, bytes_ / 16);
  if (total <= bytes_) return;
  Exceeded exceeded;
  exceeded.status = absl::ResourceExhaustedError(absl::StrFormat(
      "the tables hold %.1f MB, over the memory limit of %.1f MB; the largest part is %s, with "
      "%.1f MB",
      total / 1e6, bytes_ / 1e6, largest.part, largest.bytes / 1e6));
  throw exceeded;
}

uint64_t CellBytes(const DataType& type, const ColumnView& cells) {
  uint64_t bytes = cells.size * type.width();
  for (size_t i = 0; type.is_bytes() && i < cells.size; ++i) {
    bytes += cells.as<std::string_view>()[i].size();
  }
  return bytes;
}

}  // namespace tickset
