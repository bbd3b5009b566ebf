#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"

#include "tickset/engine/io/cell_text.h"

namespace tickset::io {

// Lays rows out for a terminal, with no control characters. Columns only ever get wider.
class AlignedTable {
 public:
  explicit AlignedTable(const Schema& schema);

  // Widens the columns to hold these rows.
  void Measure(absl::Span<const ColumnView> columns, absl::Span<const uint32_t> rows);

  // None ends in a line feed.
  std::string Header() const;
  std::string Rule() const;
  std::string Line(absl::Span<const ColumnView> columns, size_t row) const;

 private:
  struct Column {
    std::string name;
    CellText text;
    size_t width = 0;
  };

  std::string Shown(size_t column, const ColumnView& cells, size_t row) const;
  void AppendPadded(size_t column, std::string_view text, std::string& line) const;

  std::vector<Column> columns_;
};

}  // namespace tickset::io
