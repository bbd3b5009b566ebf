// The order of cells: NaN above infinity, -0.0 as 0.0, then null, then all errors as one.
#pragma once

#include "tickset/aggregation/column/value.h"

namespace tickset::verify {

// Both are cells of one column, or rows of one schema.
struct ValueLess {
  bool operator()(const Value& a, const Value& b) const;
  bool operator()(const Row& a, const Row& b) const;
};

inline bool IsNull(const Value& value) { return std::holds_alternative<Null>(value); }
inline bool IsError(const Value& value) { return std::holds_alternative<CellError>(value); }

// The one zero and the one NaN that stand for all.
Value Canonical(const Value& value);

}  // namespace tickset::verify
