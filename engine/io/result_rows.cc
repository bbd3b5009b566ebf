#include "tickset/engine/io/result_rows.h"

#include <algorithm>

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset::io {
namespace {

bool HasError(const ColumnView& cells) {
  return cells.causes != nullptr && std::find(cells.states, cells.states + cells.size,
                                              CellState::kError) != cells.states + cells.size;
}

UInt128 PrefixOf(std::string_view key) {
  UInt128 prefix = 0;
  for (size_t i = 0; i < sizeof(prefix); ++i) {
    prefix = prefix << 8 | (i < key.size() ? static_cast<uint8_t>(key[i]) : 0);
  }
  return prefix;
}

}  // namespace

ResultRows::ResultRows(const TickingTable& table, std::vector<size_t> columns)
    : table_(table), columns_(std::move(columns)) {
  for (const size_t column : *columns_) schema_.push_back(table.schema()[column]);
  buffers_.resize(schema_.size());
  views_.resize(schema_.size());
  Clear();
}

void ResultRows::Clear() {
  size_ = 0;
  for (size_t i = 0; i < schema_.size(); ++i) buffers_[i].Reset(schema_[i].type);
}

absl::Status ResultRows::Append(const RowSet& rows, Moment moment) {
  if (rows.empty()) return absl::OkStatus();
  const Columns sources = table_.columns(moment);
  bool may_have_error = std::ranges::count(table_.schema(), Field::Role::kGuard, &Field::role) > 0;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    CopyCells(*sources[(*columns_)[i]], rows, buffers_[i]);
    views_[i] = buffers_[i].view();
    may_have_error |= HasError(views_[i]);
  }
  size_ += rows.size();
  return may_have_error ? Snapshot(table_, rows, moment, columns_).status() : absl::OkStatus();
}

bool ResultRows::AreEqual(size_t a, size_t b) const {
  std::string keys[2];
  for (size_t i = 0; i < views_.size(); ++i) {
    AppendSortKey(schema_[i].type, views_[i], a, keys[0]);
    AppendSortKey(schema_[i].type, views_[i], b, keys[1]);
  }
  return keys[0] == keys[1];
}

void ResultRows::Sort(absl::Span<const SortColumn> by, std::vector<uint32_t>& rows, size_t limit) {
  limit = std::min(limit, rows.size());
  if (rows.size() <= 1) return rows.resize(limit);
  keys_.clear();
  entries_.clear();
  for (const uint32_t row : rows) {
    const size_t start = keys_.size();
    for (const auto [position, is_descending] : by) {
      if (is_descending) keys_ += views_[position].has_value(row) ? '\0' : '\1';
      const size_t cell_start = keys_.size();
      AppendSortKey(schema_[position].type, views_[position], row, keys_);
      for (size_t i = cell_start; is_descending && i < keys_.size(); ++i) keys_[i] = ~keys_[i];
    }
    const std::string_view key = std::string_view(keys_).substr(start);
    entries_.push_back({PrefixOf(key), start, static_cast<uint32_t>(key.size()), row});
  }
  const auto less = [keys = std::string_view(keys_)](const SortEntry& a, const SortEntry& b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    return keys.substr(a.key_start, a.key_size) < keys.substr(b.key_start, b.key_size);
  };
  const auto end = entries_.begin() + static_cast<ptrdiff_t>(limit);
  std::nth_element(entries_.begin(), end, entries_.end(), less);
  std::sort(entries_.begin(), end, less);
  rows.resize(limit);
  for (size_t i = 0; i < limit; ++i) rows[i] = entries_[i].row;
}

}  // namespace tickset::io
