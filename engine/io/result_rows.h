#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "tickset/aggregation/ticking_table.h"

namespace tickset::io {

struct SortColumn {
  size_t position = 0;
  bool is_descending = false;
};

// A copy of some rows of a table, to be sorted and written. Reusing it saves its storage.
class ResultRows {
 public:
  // The table must outlive this.
  ResultRows(const TickingTable& table, std::vector<size_t> columns);

  const Schema& schema() const { return schema_; }
  size_t size() const { return size_; }

  void Clear();
  // Fails, naming the cell, if one is in error.
  absl::Status Append(const RowSet& rows, Moment moment = Moment::kCurrent);

  // Valid until the next change.
  absl::Span<const ColumnView> views() const { return views_; }
  bool AreEqual(size_t a, size_t b) const;

  // Orders `rows`, which are positions here, with nulls last, and keeps the first `limit`.
  void Sort(absl::Span<const SortColumn> by, std::vector<uint32_t>& rows,
            size_t limit = std::numeric_limits<size_t>::max());

 private:
  void MakeKeys(absl::Span<const SortColumn> by, absl::Span<const uint32_t> rows);
  std::string_view Key(size_t index) const;

  const TickingTable& table_;
  std::optional<std::vector<size_t>> columns_;
  Schema schema_;
  size_t size_ = 0;
  std::vector<ColumnBuffer> buffers_;
  std::vector<ColumnView> views_;
  std::string keys_;
  std::vector<size_t> key_starts_;
};

}  // namespace tickset::io
