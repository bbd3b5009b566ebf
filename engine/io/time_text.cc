#include "tickset/engine/io/time_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "arrow/util/value_parsing.h"

namespace tickset::io {
namespace {

constexpr size_t kIsoDateSize = 10;
constexpr int64_t kSecondsPerDay = 86400;

std::optional<absl::Time> ParseWithFormat(std::string_view text, const std::string& format) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  // %Y takes any number, which would put 1/2/25 in the first century.
  const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  return year >= 1000 && year <= 9999 ? std::optional(time) : std::nullopt;
}

bool IsOneSpelling(std::string_view text, absl::Time day, const Reading& reading) {
  const std::string padded = absl::FormatTime(reading.date_format, day, absl::UTCTimeZone());
  if (reading.exact_is_padded) return text == padded;
  std::string unpadded;
  for (const char next : padded) {
    const bool starts_number = unpadded.empty() || !absl::ascii_isdigit(unpadded.back());
    if (next != '0' || !starts_number) unpadded += next;
  }
  return text == unpadded;
}

std::optional<int64_t> ToUnits(absl::Time time, TimeUnit unit) {
  constexpr int64_t kNanos[] = {1'000'000'000, 1'000'000, 1'000, 1};
  absl::Duration rest;
  const int64_t units = absl::IDivDuration(
      time - absl::UnixEpoch(), absl::Nanoseconds(kNanos[static_cast<int>(unit)]), &rest);
  return rest == absl::ZeroDuration() ? std::optional(units) : std::nullopt;
}

std::optional<int64_t> ParseIso(std::string_view text, const Reading& reading) {
  const bool says_utc = absl::ConsumeSuffix(&text, " UTC");
  bool has_offset = false;
  int64_t units = 0;
  if (!arrow::internal::ParseTimestampISO8601(text.data(), text.size(),
                                              static_cast<arrow::TimeUnit::type>(reading.type.unit),
                                              &units, &has_offset)) {
    return std::nullopt;
  }
  const bool fits = reading.is_forced || (has_offset || says_utc) != reading.type.zone.empty();
  return fits ? std::optional(units) : std::nullopt;
}

}  // namespace

std::optional<int32_t> ParseDate(std::string_view text, const Reading& reading) {
  int64_t seconds = 0;
  if (reading.date_format.empty()) {
    if (text.size() != kIsoDateSize ||
        !arrow::internal::ParseTimestampISO8601(text.data(), text.size(), arrow::TimeUnit::SECOND,
                                                &seconds)) {
      return std::nullopt;
    }
  } else {
    const std::optional<absl::Time> time = ParseWithFormat(text, reading.date_format);
    if (!time || absl::StrContains(text, ':')) return std::nullopt;
    if (reading.is_exact && !IsOneSpelling(text, *time, reading)) return std::nullopt;
    seconds = absl::ToUnixSeconds(*time);
  }
  return seconds % kSecondsPerDay == 0 ? std::optional<int32_t>(seconds / kSecondsPerDay)
                                       : std::nullopt;
}

std::optional<int64_t> ParseTimestamp(std::string_view text, const Reading& reading) {
  if (reading.date_format.empty()) return ParseIso(text, reading);
  for (const std::string_view clock :
       {" %H:%M:%E*S", " %H:%M", "", " %I:%M:%E*S %p", " %I:%M %p", ", %H:%M:%E*S", ", %H:%M",
        ", %I:%M:%E*S %p", ", %I:%M %p"}) {
    if (const auto time = ParseWithFormat(text, absl::StrCat(reading.date_format, clock))) {
      return ToUnits(*time, reading.type.unit);
    }
  }
  return std::nullopt;
}

bool HaveSameShape(std::string_view a, std::string_view b) {
  const auto alike = [](char x, char y) {
    return x == y || (absl::ascii_isdigit(x) && absl::ascii_isdigit(y));
  };
  const size_t offset = std::min(a.find_first_of("+-", kIsoDateSize), a.size());
  return std::ranges::equal(a, b, alike) && a.substr(offset) == b.substr(offset);
}

}  // namespace tickset::io
