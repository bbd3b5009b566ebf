#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/functions.h"
#include "tickset/engine/query/logic.h"
#include "tickset/engine/query/times.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

using Arguments = const Expressions&;

absl::StatusOr<TimeSpan> ConstantSpan(const Expression& argument) {
  TICKSET_ASSIGN_OR_RETURN(const std::string text, ConstantText(argument, "a span such as '5m'"));
  return ParseSpan(text);
}

Bound Bucket(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const TimeSpan width, ConstantSpan(in[0]));
  TICKSET_ASSIGN_OR_RETURN(const Expression time, AsTime(in[1]));
  return TimeBucket(width, time);
}

// From a count since 1970 to a timestamp, or from a time back to the count.
ScalarFunction Epoch(TimeUnit unit) {
  const auto bind = [unit](Arguments in) -> Bound {
    if (IsTime(in[0].type)) {
      const DataType type = DataType::Timestamp(unit, in[0].type.zone);
      return Reinterpret(CastTime(in[0], type), TypeId::kInt64);
    }
    if (!in[0].type.is_numeric()) return Needs("a number or a time", in[0].type);
    const DataType type = DataType::Timestamp(std::max(unit, TimeUnit::kMicro));
    const Int128 factor = PowerOfTen(3 * (static_cast<int>(type.unit) - static_cast<int>(unit)));
    const Expression count =
        in[0].type.id == TypeId::kFloat ? CastNumber(in[0], TypeId::kDouble) : in[0];
    TICKSET_ASSIGN_OR_RETURN(const Expression scaled,
                             Multiply({count, Constant(TypeId::kInt64, factor)}));
    return Reinterpret(CastNumber(scaled, TypeId::kInt64), type);
  };
  return {1, 1, bind};
}

Expression DateFromDigits(const Expression& number) {
  return MapRows(TypeId::kDate, {number}, [](const Row& row) -> absl::StatusOr<Value> {
    const Int128 digits = WholeOf(row[0]);
    if (digits >= 1000'01'01 && digits <= 9999'12'31) {
      const auto n = static_cast<int>(digits);
      const absl::CivilDay day(n / 10000, n / 100 % 100, n % 100);
      if (day.month() == n / 100 % 100 && day.day() == n % 100) {
        return Int128{day - absl::CivilDay(1970)};
      }
    }
    return absl::InvalidArgumentError("not a date like 20190729");
  });
}

Bound Date(Arguments in) {
  if (in[0].type.is_integer()) return DateFromDigits(in[0]);
  if (in[0].type.id != TypeId::kString) return Cast(in[0], TypeId::kDate);
  return Choose(MatchesPattern(in[0], Pattern::kRegex, "^[0-9]{8}$"),
                DateFromDigits(ArrowCast(in[0], TypeId::kInt64)), ParseTime(in[0], TypeId::kDate));
}

// The same instant, to be read on the clocks of a zone. A time without one is taken to be in UTC.
Bound InZone(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const Expression time, AsTime(in[0]));
  TICKSET_ASSIGN_OR_RETURN(const std::string zone, ConstantText(in[1], "a zone"));
  const TimeUnit unit = time.type.unit;
  if (zone.empty() || !AssumeZone(Constant(DataType::Timestamp(unit), Int128{0}), zone).constant) {
    return absl::InvalidArgumentError(absl::StrCat("there is no time zone ", Quote(zone)));
  }
  return Reinterpret(CastTime(time, DataType::Timestamp(unit, "UTC")),
                     DataType::Timestamp(unit, zone));
}

Bound Part(const char* kernel, const Expression& argument) {
  TICKSET_ASSIGN_OR_RETURN(const Expression time, AsTime(argument));
  return Kernel(kernel, TypeId::kInt64, {CastTime(time, DataType::Timestamp(TimeUnit::kSecond))});
}

// Sunday is 0, where Arrow starts on Monday.
Bound DayOfWeek(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const Expression from_monday, Part("day_of_week", in[0]));
  return MapRows(TypeId::kInt64, {from_monday},
                 [](const Row& row) { return Value((WholeOf(row[0]) + 1) % 7); });
}

}  // namespace

Bound AddToTime(const Expression& a, int sign, const Expression& b) {
  if (sign > 0 && !IsTime(a.type)) return AddToTime(b, sign, a);
  const auto days = [](const Expression& date) {
    return CastNumber(Reinterpret(date, TypeId::kInt32), TypeId::kInt64);
  };
  if (a.type.id == TypeId::kDate && b.type.id == TypeId::kDate && sign < 0) {
    return Kernel("subtract", TypeId::kInt64, {days(a), days(b)});
  }
  if (a.type.id == TypeId::kDate && b.type.is_integer()) {
    const Expression sum = Kernel(sign > 0 ? "add_checked" : "subtract_checked", TypeId::kInt64,
                                  {days(a), CastNumber(b, TypeId::kInt64)});
    return Reinterpret(CastNumber(sum, TypeId::kInt32), TypeId::kDate);
  }
  if (!IsTime(a.type) || b.type.id != TypeId::kString) {
    return absl::InvalidArgumentError(
        "a time moves by a span such as INTERVAL '5m'; for a difference, subtract the epoch_ms of "
        "each time");
  }
  TICKSET_ASSIGN_OR_RETURN(const TimeSpan span, ConstantSpan(b));
  return MoveTime(a, sign, span);
}

void AddTimeFunctions(ScalarFunctions& all) {
  all["time_bucket"] = {2, 2, Bucket};
  all["epoch_s"] = Epoch(TimeUnit::kSecond);
  all["epoch_ms"] = Epoch(TimeUnit::kMilli);
  all["epoch_us"] = Epoch(TimeUnit::kMicro);
  all["epoch_ns"] = Epoch(TimeUnit::kNano);
  all["date"] = {1, 1, Date};
  all["in_zone"] = {2, 2, InZone};
  all["dayofweek"] = {1, 1, DayOfWeek};
  for (const char* part : {"year", "quarter", "month", "day", "hour", "minute", "second"}) {
    all[part] = {1, 1, [part](Arguments in) { return Part(part, in[0]); }};
  }
}

}  // namespace tickset::query
