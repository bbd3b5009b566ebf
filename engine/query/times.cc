#include "tickset/engine/query/times.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/time/civil_time.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/decimals.h"
#include "tickset/engine/query/logic.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

using Unit = TimeSpan::Unit;

constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kDay = 86'400 * kSecond;
constexpr absl::CivilDay kEpoch(1970, 1, 1);
constexpr absl::CivilDay kFirstMonday(2000, 1, 3);
constexpr absl::CivilMonth kFirstMonth(2000, 1);

struct SpanUnit {
  std::string_view spellings;
  int64_t count;
  Unit unit;
};

constexpr SpanUnit kSpanUnits[] = {
    {"ns nanosecond nanoseconds", 1, Unit::kNanosecond},
    {"us microsecond microseconds", 1000, Unit::kNanosecond},
    {"ms millisecond milliseconds", 1'000'000, Unit::kNanosecond},
    {"s sec secs second seconds", kSecond, Unit::kNanosecond},
    {"m min mins minute minutes", 60 * kSecond, Unit::kNanosecond},
    {"h hr hour hours", 3600 * kSecond, Unit::kNanosecond},
    {"d day days", 1, Unit::kDay},
    {"w week weeks", 7, Unit::kDay},
    {"mo mon month months", 1, Unit::kMonth},
    {"quarter quarters", 3, Unit::kMonth},
    {"y year years", 12, Unit::kMonth},
};

template <typename Predicate>
std::string_view TakeWhile(std::string_view& text, Predicate predicate) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const std::string_view taken(text.begin(), std::find_if_not(text.begin(), text.end(), predicate));
  text.remove_prefix(taken.size());
  return taken;
}

// One number and its unit.
std::optional<TimeSpan> TakeSpan(std::string_view& text) {
  constexpr int kScale = 9;
  const absl::StatusOr<Int128> amount = ParseDecimal(
      TakeWhile(text, [](char c) { return absl::ascii_isdigit(c) || c == '.'; }), kScale);
  const std::string name = absl::AsciiStrToLower(TakeWhile(text, absl::ascii_isalpha));
  if (!amount.ok() || *amount > PowerOfTen(kScale + 14)) return std::nullopt;
  for (const SpanUnit& unit : kSpanUnits) {
    for (const std::string_view spelling : absl::StrSplit(unit.spellings, ' ')) {
      const Int128 scaled = *amount * unit.count;
      if (spelling != name || scaled % PowerOfTen(kScale) != 0) continue;
      return TimeSpan{scaled / PowerOfTen(kScale), unit.unit};
    }
  }
  return std::nullopt;
}

int64_t NanosecondsPerUnit(const DataType& type) {
  if (type.id == TypeId::kDate) return kDay;
  return kSecond / static_cast<int64_t>(PowerOfTen(3 * static_cast<int>(type.unit)));
}

Expression Whole(int64_t value) { return Constant(TypeId::kInt64, Int128{value}); }

Expression Arithmetic(const char* kernel, const Expression& a, const Expression& b) {
  return Kernel(kernel, TypeId::kInt64, {a, b});
}

Expression FloorDivide(const Expression& a, int64_t b) {
  const Expression toward_zero = Arithmetic("divide", a, Whole(b));
  const Expression is_above =
      Kernel("greater", TypeId::kBool, {Arithmetic("multiply", toward_zero, Whole(b)), a});
  return Arithmetic("subtract", toward_zero, ArrowCast(is_above, TypeId::kInt64));
}

// A time as a BIGINT count of its own units since 1970, and back.
Expression ToCount(const Expression& time) {
  if (time.type.id == TypeId::kTimestamp) return Reinterpret(time, TypeId::kInt64);
  return ArrowCast(Reinterpret(time, TypeId::kInt32), TypeId::kInt64);
}

Expression FromCount(const Expression& count, const DataType& type) {
  return Reinterpret(type.id == TypeId::kDate ? ArrowCast(count, TypeId::kInt32) : count, type);
}

Expression ChangeUnit(const Expression& time, const DataType& type) {
  const int64_t from = NanosecondsPerUnit(time.type);
  const int64_t to = NanosecondsPerUnit(type);
  if (from == to) return Reinterpret(time, type);
  return FromCount(from > to ? Arithmetic("multiply_checked", ToCount(time), Whole(from / to))
                             : FloorDivide(ToCount(time), to / from),
                   type);
}

Expression LocalTime(const Expression& time) {
  const DataType local = DataType::Timestamp(time.type.unit);
  if (time.type.zone == "UTC") return Reinterpret(time, local);
  return time.type.zone.empty() ? time : Kernel("local_timestamp", local, {time});
}

// The greatest count that is not above `count` and is a multiple of `width` from `origin`.
Expression FloorToGrid(const Expression& count, int64_t width, int64_t origin) {
  const Expression phase = Whole(origin % width);
  const Expression steps = FloorDivide(Arithmetic("subtract_checked", count, phase), width);
  return Arithmetic("add_checked", Arithmetic("multiply_checked", steps, Whole(width)), phase);
}

absl::CivilDay DayOf(const Value& date) { return kEpoch + static_cast<int64_t>(WholeOf(date)); }
Value DateOf(absl::CivilDay day) { return Int128{day - kEpoch}; }

Expression MonthBucket(const Expression& date, int64_t width) {
  return MapRows(TypeId::kDate, {date}, [width](const Row& in) {
    const absl::CivilMonth month(DayOf(in[0]));
    return DateOf(month - ((month - kFirstMonth) % width + width) % width);
  });
}

// A day that the new month lacks becomes its last.
Expression AddMonths(const Expression& date, int64_t months) {
  return MapRows(TypeId::kDate, {date}, [months](const Row& in) {
    const absl::CivilDay day = DayOf(in[0]);
    const absl::CivilMonth month = absl::CivilMonth(day) + months;
    return DateOf(std::min(absl::CivilDay(month) + (day.day() - 1), absl::CivilDay(month + 1) - 1));
  });
}

// A type for `time` that is fine enough to count `span` in.
DataType TypeForSpan(const DataType& time, const TimeSpan& span) {
  if (span.In(time).ok()) return time;
  return DataType::Timestamp(span.count % 1000 == 0 ? TimeUnit::kMicro : TimeUnit::kNano,
                             time.zone);
}

}  // namespace

absl::StatusOr<int64_t> TimeSpan::In(const DataType& type) const {
  if (unit == Unit::kMonth) return absl::InvalidArgumentError("a month has no fixed length");
  const Int128 nanoseconds = unit == Unit::kDay ? count * kDay : count;
  const Int128 units = nanoseconds / NanosecondsPerUnit(type);
  if (units > INT64_MAX || units * NanosecondsPerUnit(type) != nanoseconds) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the span is too ", units > INT64_MAX ? "long" : "fine", " for a ", type.ToString()));
  }
  return static_cast<int64_t>(units);
}

absl::StatusOr<TimeSpan> ParseSpan(std::string_view text) {
  constexpr int64_t kMostDaysOrMonths = 1'000'000'000;
  std::string_view rest = absl::StripAsciiWhitespace(text);
  std::optional<TimeSpan> span = TakeSpan(rest);
  while (span && !rest.empty()) {
    const std::optional<TimeSpan> part = TakeSpan(rest);
    span = part && part->unit == span->unit
               ? std::optional(TimeSpan{span->count + part->count, span->unit})
               : std::nullopt;
  }
  if (span && span->count > 0 &&
      (span->unit == Unit::kNanosecond || span->count <= kMostDaysOrMonths)) {
    return *span;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(text), " is not a span of time like 500ms, 5m, 1h30m, 7d or 3mo"));
}

Expression CastTime(const Expression& time, const DataType& type) {
  if (time.type == type) return time;
  if (type.zone.empty()) return ChangeUnit(LocalTime(time), type);
  if (!time.type.zone.empty() || type.zone == "UTC") return ChangeUnit(time, type);
  return AssumeZone(ChangeUnit(time, DataType::Timestamp(type.unit)), type.zone);
}

Expression RoundTime(const Expression& time, const DataType& type) {
  const int digits = 3 * (static_cast<int>(type.unit) - static_cast<int>(time.type.unit));
  if (time.type.id == TypeId::kDate || type.id == TypeId::kDate || digits >= 0 ||
      type.unit == TimeUnit::kMicro) {
    return CastTime(time, type);
  }
  const auto round = [digits](const Row& in) { return ShiftDecimal(WholeOf(in[0]), digits); };
  return CastTime(MapRows(DataType::Timestamp(type.unit, time.type.zone), {time}, round), type);
}

Expression ParseTime(const Expression& text, const DataType& type) {
  if (type.id == TypeId::kDate) {
    return MapRows(type, {text}, [](const Row& in) -> absl::StatusOr<Value> {
      const std::string_view whole = absl::StripAsciiWhitespace(TextOf(in[0]));
      absl::CivilDay day;
      if (absl::ParseCivilTime(whole.substr(0, whole.find_first_of(" T")), &day) &&
          day.year() == static_cast<int32_t>(day.year())) {
        return DateOf(day);
      }
      return absl::InvalidArgumentError("not a date like 2019-07-29");
    });
  }
  // Arrow wants an offset in every row or in none, and refuses digits finer than the unit.
  const Expression trimmed = Kernel("ascii_trim_whitespace", TypeId::kString, {text});
  const DataType fine = DataType::Timestamp(std::max(type.unit, TimeUnit::kMicro), type.zone);
  const auto has = [&](const char* regex) {
    return MatchesPattern(trimmed, Pattern::kRegex, regex);
  };
  const auto read = [&](TimeUnit unit) {
    return Choose(has("[ T].*[-+Z]"),
                  CastTime(ArrowCast(trimmed, DataType::Timestamp(unit, "UTC")), fine),
                  CastTime(ArrowCast(trimmed, DataType::Timestamp(unit)), fine));
  };
  return RoundTime(Choose(has("[.][0-9]{7}"), read(TimeUnit::kNano), read(fine.unit)), type);
}

Expression FormatTime(const Expression& time) {
  return MapRows(TypeId::kString, {LocalTime(time), time}, [type = time.type](const Row& in) {
    if (type.zone.empty()) return Value(DescribeValue(type, in[0]));
    std::string text = DescribeValue(DataType::Timestamp(type.unit), in[0]);
    const auto minutes = static_cast<int>((WholeOf(in[0]) - WholeOf(in[1])) *
                                          NanosecondsPerUnit(type) / (60 * kSecond));
    absl::StrAppendFormat(&text, "%c%02d", minutes < 0 ? '-' : '+', std::abs(minutes) / 60);
    if (minutes % 60 != 0) absl::StrAppendFormat(&text, ":%02d", std::abs(minutes) % 60);
    return Value(text);
  });
}

absl::StatusOr<Expression> TimeBucket(const TimeSpan& width, const Expression& time) {
  if (width.unit != Unit::kNanosecond) {
    const Expression date = CastTime(time, TypeId::kDate);
    const auto count = static_cast<int64_t>(width.count);
    if (width.unit == Unit::kMonth) return CastTime(MonthBucket(date, count), time.type);
    const Expression days = FloorToGrid(ToCount(date), count, kFirstMonday - kEpoch);
    return CastTime(FromCount(days, TypeId::kDate), time.type);
  }
  const DataType type = TypeForSpan(time.type, width);
  TICKSET_ASSIGN_OR_RETURN(const int64_t units, width.In(type));
  TICKSET_ASSIGN_OR_RETURN(
      const Value origin,
      EvaluateConstant(CastTime(Constant(TypeId::kDate, DateOf(kFirstMonday)), type)));
  const Expression start = FromCount(
      FloorToGrid(ToCount(CastTime(time, type)), units, static_cast<int64_t>(WholeOf(origin))),
      type);
  return time.type.id == TypeId::kDate ? CastTime(start, time.type) : start;
}

absl::StatusOr<Expression> MoveTime(const Expression& time, int sign, const TimeSpan& span) {
  const Expression start = time.type.id == TypeId::kTimestamp
                               ? time
                               : CastTime(time, DataType::Timestamp(TimeUnit::kMicro));
  const Expression moved = span.unit == Unit::kNanosecond
                               ? CastTime(start, TypeForSpan(start.type, span))
                               : LocalTime(start);
  Expression step;
  if (span.unit == Unit::kMonth) {
    const Expression date = CastTime(moved, TypeId::kDate);
    const Expression later = AddMonths(date, sign * static_cast<int64_t>(span.count));
    step = Arithmetic("multiply_checked", Arithmetic("subtract", ToCount(later), ToCount(date)),
                      Whole(kDay / NanosecondsPerUnit(moved.type)));
  } else {
    TICKSET_ASSIGN_OR_RETURN(const int64_t units, span.In(moved.type));
    step = Whole(sign * units);
  }
  return CastTime(FromCount(Arithmetic("add_checked", ToCount(moved), step), moved.type),
                  DataType::Timestamp(moved.type.unit, time.type.zone));
}

}  // namespace tickset::query
