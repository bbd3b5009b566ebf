#include "tickset/engine/io/result_rows.h"

#include <algorithm>
#include <cstring>

#include "hwy/contrib/sort/vqsort.h"

#include "tickset/aggregation/column/sort_key.h"

namespace tickset::io {
namespace {

bool HasError(const ColumnView& cells) {
  return cells.causes != nullptr && std::find(cells.states, cells.states + cells.size,
                                              CellState::kError) != cells.states + cells.size;
}

// The first 12 bytes of a key, above the index of its row. Sorting these settles most of the order.
hwy::uint128_t SortEntry(std::string_view key, uint32_t index) {
  uint8_t bytes[12] = {};
  std::memcpy(bytes, key.data(), std::min(key.size(), sizeof(bytes)));
  hwy::uint128_t entry{};
  for (size_t i = 0; i < 8; ++i) entry.hi |= uint64_t{bytes[i]} << (56 - 8 * i);
  for (size_t i = 0; i < 4; ++i) entry.lo |= uint64_t{bytes[8 + i]} << (56 - 8 * i);
  entry.lo |= index;
  return entry;
}

uint32_t IndexOf(const hwy::uint128_t& entry) { return static_cast<uint32_t>(entry.lo); }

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
  if (rows.empty() || !table_.health().ok()) return table_.health();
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

void ResultRows::MakeKeys(absl::Span<const SortColumn> by, absl::Span<const uint32_t> rows) {
  keys_.clear();
  key_starts_.assign(1, 0);
  for (const uint32_t row : rows) {
    for (const auto [position, is_descending] : by) {
      if (is_descending) keys_ += views_[position].has_value(row) ? '\0' : '\1';
      const size_t start = keys_.size();
      AppendSortKey(schema_[position].type, views_[position], row, keys_);
      for (size_t i = start; is_descending && i < keys_.size(); ++i) keys_[i] = ~keys_[i];
    }
    key_starts_.push_back(keys_.size());
  }
}

std::string_view ResultRows::Key(size_t index) const {
  return {&keys_[key_starts_[index]], key_starts_[index + 1] - key_starts_[index]};
}

void ResultRows::Sort(absl::Span<const SortColumn> by, std::vector<uint32_t>& rows, size_t limit) {
  limit = std::min(limit, rows.size());
  if (rows.size() <= 1) return rows.resize(limit);
  MakeKeys(by, rows);
  std::vector<hwy::uint128_t> entries(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) entries[i] = SortEntry(Key(i), i);
  hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());

  std::vector<uint32_t> sorted;
  for (auto tie = entries.begin(); sorted.size() < limit;) {
    const auto end = std::find_if(tie, entries.end(), [&](const hwy::uint128_t& entry) {
      return entry.hi != tie->hi || entry.lo >> 32 != tie->lo >> 32;
    });
    std::ranges::sort(tie, end, {},
                      [&](const hwy::uint128_t& entry) { return Key(IndexOf(entry)); });
    for (; tie != end && sorted.size() < limit; ++tie) sorted.push_back(rows[IndexOf(*tie)]);
  }
  rows = std::move(sorted);
}

}  // namespace tickset::io
