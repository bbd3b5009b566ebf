// One cell of any type, for messages, look-ups and tests. Nothing hot goes through it.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"

#include "tickset/aggregation/column/column_buffer.h"

namespace tickset {

struct Null {
  bool operator==(const Null&) const = default;
};

struct CellError {
  bool operator==(const CellError&) const = default;
  std::string cause;
};

// Int128 holds bools, integers, dates, timestamps and unscaled decimals; double holds floats too.
struct Value : std::variant<Null, Int128, double, std::string, std::vector<Value>, CellError> {
  using variant::variant;
};

using Row = std::vector<Value>;

Value ReadValue(const DataType& type, const ColumnView& cells, size_t index);

// InvalidArgument if `type` cannot hold `value`.
absl::Status AppendValue(const DataType& type, const Value& value, ColumnBuffer& out);

// For messages: text is quoted, escaped and cut short.
std::string DescribeValue(const DataType& type, const Value& value);

}  // namespace tickset
