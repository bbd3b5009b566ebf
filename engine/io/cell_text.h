#pragma once

#include <memory>
#include <string>

#include "absl/time/time.h"

#include "tickset/aggregation/column/column_view.h"
#include "tickset/aggregation/column/data_type.h"

namespace tickset::io {

// Writes the cells of one type as text that reads back to the same values. Immutable.
class CellText {
 public:
  explicit CellText(DataType type);

  const DataType& type() const { return type_; }

  // The cell must be a value. Floats take their shortest exact form, a bitmap is base64, and a list
  // is JSON. Strings are as they are.
  void Append(const ColumnView& cells, size_t index, std::string& out) const;
  // The cell may be null. What JSON has no number for is a string.
  void AppendJson(const ColumnView& cells, size_t index, std::string& out) const;

 private:
  void AppendTimestamp(int64_t units, std::string& out) const;
  void AppendList(std::string_view keys, std::string& out) const;

  DataType type_;
  absl::TimeZone zone_;
  std::shared_ptr<const CellText> element_;
};

void AppendDecimal(Int128 unscaled, int scale, std::string& out);

}  // namespace tickset::io
