#include "tickset/engine/verify/live_rows.h"

#include <utility>

namespace tickset::verify {

LiveRows::LiveRows(const Schema& schema, SourceKind kind) : kind_(std::move(kind)) {
  if (const auto* keyed = std::get_if<KeyedSource>(&kind_)) {
    for (const std::string& id : keyed->id) index_columns_.push_back(*FindColumn(schema, id));
  } else if (const auto* window = std::get_if<LastSpanSource>(&kind_)) {
    index_columns_.push_back(*FindColumn(schema, window->time));
  } else if (std::holds_alternative<BagSource>(kind_)) {
    for (size_t i = 0; i < schema.size(); ++i) index_columns_.push_back(i);
  }
}

void LiveRows::Apply(const Lines& lines) {
  std::vector<Row> rows = lines.cells.ToRows();
  std::vector<std::vector<size_t>> unchanged_columns(rows.size());
  for (const auto [line, column] : lines.unchanged) unchanged_columns[line].push_back(column);
  for (size_t line = 0; line < rows.size(); ++line) {
    switch (lines.ops.empty() ? LineOp::kPut : lines.ops[line]) {
      case LineOp::kPut:
        Put(std::move(rows[line]), unchanged_columns[line]);
        break;
      case LineOp::kDelete:
        DeleteOldestMatch(rows[line]);
        break;
      case LineOp::kClear:
        rows_.clear();
        index_.clear();
        break;
    }
    Evict();
  }
}

std::vector<Row> LiveRows::ToRows() const {
  std::vector<Row> rows;
  rows.reserve(rows_.size());
  for (const auto& [arrival, row] : rows_) rows.push_back(row);
  return rows;
}

Row LiveRows::IndexKey(const Row& row) const {
  Row key;
  for (const size_t column : index_columns_) key.push_back(row[column]);
  return key;
}

void LiveRows::Put(Row row, const std::vector<size_t>& unchanged_columns) {
  const auto old =
      std::holds_alternative<KeyedSource>(kind_) ? index_.find(IndexKey(row)) : index_.end();
  for (const size_t column : unchanged_columns) {
    row[column] = old == index_.end() ? Value() : rows_[old->second][column];
  }
  if (old != index_.end()) {
    rows_[old->second] = std::move(row);
    return;
  }
  const bool is_ever_found = !std::holds_alternative<AppendSource>(kind_) &&
                             !std::holds_alternative<LastRowsSource>(kind_);
  if (is_ever_found) index_.emplace(IndexKey(row), next_arrival_);
  rows_.emplace_hint(rows_.end(), next_arrival_++, std::move(row));
}

void LiveRows::DeleteOldestMatch(const Row& row) {
  const Row key = IndexKey(row);
  const auto match = index_.lower_bound(key);
  if (match == index_.end() || ValueLess()(key, match->first)) return;
  rows_.erase(match->second);
  index_.erase(match);
}

void LiveRows::Evict() {
  if (const auto* window = std::get_if<LastRowsSource>(&kind_)) {
    if (rows_.size() > window->rows) rows_.erase(rows_.begin());
  }
  if (const auto* window = std::get_if<LastSpanSource>(&kind_)) {
    // The row with the latest time so far is never evicted, so it is the last of the index.
    const auto time = [](const auto& entry) { return std::get<Int128>(entry.first[0]); };
    const Int128 horizon = time(*index_.rbegin()) - window->span;
    while (!index_.empty() && time(*index_.begin()) <= horizon) {
      rows_.erase(index_.begin()->second);
      index_.erase(index_.begin());
    }
  }
}

}  // namespace tickset::verify
