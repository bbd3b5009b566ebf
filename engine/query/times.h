// Dates, timestamps and spans. A timestamp with a zone is read on that zone's clocks.
#pragma once

#include <string_view>

#include "tickset/engine/query/expression.h"

namespace tickset::query {

inline bool IsTime(const DataType& type) {
  return type.id == TypeId::kDate || type.id == TypeId::kTimestamp;
}

// Months and days are those of the calendar, whose lengths vary.
struct TimeSpan {
  enum class Unit : uint8_t { kNanosecond, kDay, kMonth };

  // As a number of the units of a date or timestamp type, with days of 24 hours.
  // InvalidArgument unless that is whole and fits.
  absl::StatusOr<int64_t> In(const DataType& type) const;

  Int128 count = 0;
  Unit unit = Unit::kNanosecond;
};

// A positive span such as 5m, 1.5h, 1h30m, 2w or "3 months".
absl::StatusOr<TimeSpan> ParseSpan(std::string_view text);

// `time` and `type` are each a date or timestamp. What a coarser type cannot hold is rounded down.
Expression CastTime(const Expression& time, const DataType& type);

// The same, but to seconds or milliseconds it takes the nearest, as DuckDB's CAST does.
Expression RoundTime(const Expression& time, const DataType& type);

// From ISO 8601. Text without an offset is local time, and a type without a zone gets UTC.
Expression ParseTime(const Expression& text, const DataType& type);
Expression FormatTime(const Expression& time);

// The start of the bucket that `time` is in. Buckets count from 2000-01-03, a Monday, or those of
// months from 2000-01-01.
absl::StatusOr<Expression> TimeBucket(const TimeSpan& width, const Expression& time);

// `time` plus or minus `span`.
absl::StatusOr<Expression> MoveTime(const Expression& time, int sign, const TimeSpan& span);

}  // namespace tickset::query
