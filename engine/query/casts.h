// Conversions between types, asked for and implied.
#pragma once

#include "tickset/engine/query/expression.h"

namespace tickset::query {

// InvalidArgument if no value of the one type converts to the other, or `value` is a literal that
// does not. Otherwise a value that does not convert fails in its row.
absl::StatusOr<Expression> Cast(const Expression& value, const DataType& type);

// The type in which `values` meet, as the branches of a CASE or the sides of a comparison do.
absl::StatusOr<DataType> CommonType(const Expressions& values);

// `values` cast to `type`, or else to their common type.
absl::StatusOr<Expressions> CastAll(const Expressions& values, const DataType& type);
absl::StatusOr<Expressions> Unify(const Expressions& values);

// A number, bool or null as a condition.
absl::StatusOr<Expression> AsCondition(const Expression& value);

// A date or timestamp as it is, and text as a timestamp. A number is refused, with advice.
absl::StatusOr<Expression> AsTime(const Expression& value);

// Between any two numeric types, or from or to bool.
Expression CastNumber(const Expression& value, const DataType& type);

// "needs WANTED, not TYPE"
absl::Status Needs(std::string_view wanted, const DataType& given);

inline Int128 WholeOf(const Value& value) { return std::get<Int128>(value); }
inline double RealOf(const Value& value) { return std::get<double>(value); }
inline const std::string& TextOf(const Value& value) { return std::get<std::string>(value); }

}  // namespace tickset::query
