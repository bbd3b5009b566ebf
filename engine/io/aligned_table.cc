#include "tickset/engine/io/aligned_table.h"

#include <algorithm>

#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

// A longer cell sticks out of its column, rather than pad every other row to match.
constexpr size_t kMaxWidth = 60;

}  // namespace

AlignedTable::AlignedTable(const Schema& schema) {
  for (const Field& field : schema) {
    const std::string name = Printable(field.name);
    columns_.push_back({name, CellText(field.type), DisplayWidth(name)});
  }
}

std::string AlignedTable::Shown(size_t column, const ColumnView& cells, size_t row) const {
  if (!cells.has_value(row)) return "NULL";
  std::string text;
  columns_[column].text.Append(cells, row, text);
  return Printable(text);
}

void AlignedTable::Measure(absl::Span<const ColumnView> columns, absl::Span<const uint32_t> rows) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    size_t& width = columns_[i].width;
    for (const uint32_t row : rows) {
      width = std::max(width, std::min(DisplayWidth(Shown(i, columns[i], row)), kMaxWidth));
    }
  }
}

void AlignedTable::AppendPadded(size_t column, std::string_view text, std::string& line) const {
  const size_t width = columns_[column].width;
  const size_t padding = width - std::min(width, DisplayWidth(text));
  const bool is_number = columns_[column].text.type().is_numeric();
  line.append((column > 0 ? 2 : 0) + (is_number ? padding : 0), ' ').append(text);
  if (!is_number && column + 1 < columns_.size()) line.append(padding, ' ');
}

std::string AlignedTable::Header() const {
  std::string line;
  for (size_t i = 0; i < columns_.size(); ++i) AppendPadded(i, columns_[i].name, line);
  return line;
}

std::string AlignedTable::Rule() const {
  std::string line;
  for (size_t i = 0; i < columns_.size(); ++i) {
    AppendPadded(i, std::string(columns_[i].width, '-'), line);
  }
  return line;
}

std::string AlignedTable::Line(absl::Span<const ColumnView> columns, size_t row) const {
  std::string line;
  for (size_t i = 0; i < columns_.size(); ++i) AppendPadded(i, Shown(i, columns[i], row), line);
  return line;
}

}  // namespace tickset::io
