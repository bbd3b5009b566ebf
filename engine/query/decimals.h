// Decimal arithmetic as DuckDB does it. Values are unscaled, and halves round away from zero.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"

#include "tickset/aggregation/column/data_type.h"

namespace tickset::query {

// The narrowest decimal that holds every value of a bool, integer or decimal type.
DataType AsDecimal(const DataType& type);

// With at most kMaxPrecision digits: those before the point give way.
DataType CappedDecimal(int whole_digits, int scale);

// value * 10^digits, for any `digits`. OutOfRange if that overflows.
absl::StatusOr<Int128> ShiftDecimal(Int128 value, int digits);

// A number such as -1.5 or 2e3, at `scale`.
absl::StatusOr<Int128> ParseDecimal(std::string_view text, int scale);

double DecimalToDouble(Int128 value, int scale);

}  // namespace tickset::query
