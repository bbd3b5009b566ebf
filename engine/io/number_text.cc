#include "tickset/engine/io/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "arrow/util/decimal.h"

namespace tickset::io {
namespace {

bool ConsumeGroupMark(std::string_view& text, Reading::Digits digits) {
  for (const std::string_view mark : {" ", "'", "\u00a0", "\u202f", "\u2019"}) {
    if (absl::ConsumePrefix(&text, mark)) return true;
  }
  if (digits == Reading::Digits::kPlain) return false;
  return absl::ConsumePrefix(&text, digits == Reading::Digits::kGroupedComma ? "," : ".");
}

size_t MoveDigits(std::string_view& text, std::string& out) {
  const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
  out += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

}  // namespace

std::optional<std::string> PlainNumber(std::string_view text, Reading::Digits digits) {
  std::string plain;
  if (absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "\u2212")) {
    plain = "-";
  } else if (absl::ConsumePrefix(&text, "+") && text.starts_with('-')) {
    return std::nullopt;
  }
  const bool starts_with_zero = text.starts_with('0');
  const size_t leading = MoveDigits(text, plain);
  while (ConsumeGroupMark(text, digits)) {
    if (leading == 0 || leading > 3 || starts_with_zero || MoveDigits(text, plain) != 3) {
      return std::nullopt;
    }
  }
  if (digits == Reading::Digits::kDecimalComma && absl::ConsumePrefix(&text, ",")) plain += '.';
  return plain += text;
}

bool IsOneSpelling(std::string_view text, double value, int decimals) {
  if (value == 0 && std::signbit(value)) return false;
  if (!std::isfinite(value)) return text == "nan" || text == "inf" || text == "-inf";
  char buffer[400];
  char* end =
      decimals > 0
          ? std::to_chars(buffer, std::end(buffer), value, std::chars_format::fixed, decimals).ptr
          : std::to_chars(buffer, std::end(buffer), value, std::chars_format::fixed).ptr;
  if (decimals == Reading::kShortestWithPoint && value == std::trunc(value)) {
    end = std::copy_n(".0", 2, end);
  }
  return text == std::string_view(buffer, end);
}

bool HasShortestDigits(std::string_view text, double value) {
  const auto significant = [](std::string_view number) {
    std::string digits(number.substr(0, number.find_first_of("eE")));
    std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
    return digits.erase(digits.find_last_not_of('0') + 1).erase(0, digits.find_first_not_of('0'));
  };
  char shortest[32];
  const char* end =
      std::to_chars(shortest, std::end(shortest), value, std::chars_format::scientific).ptr;
  return significant(text) == significant({shortest, end});
}

std::optional<Int128> ParseDecimal(std::string_view text, const DataType& type, bool may_round) {
  // The wider type leaves room for digits that are about to be rounded away.
  constexpr int kWidest = arrow::Decimal256::kMaxPrecision;
  arrow::Decimal256 value;
  int32_t precision = 0;
  int32_t scale = 0;
  if (text.size() > kWidest) return std::nullopt;
  if (const size_t exponent = text.find_first_of("eE"); exponent != std::string_view::npos) {
    if (text.size() - exponent > 4) return std::nullopt;
  }
  if (!arrow::Decimal256::FromString(text, &value, &precision, &scale).ok()) return std::nullopt;
  const int extra = scale - type.scale;
  if (extra > kWidest || precision - extra > kWidest || (extra > 0 && !may_round)) {
    return std::nullopt;
  }
  value = extra > 0 ? value.ReduceScaleBy(extra) : value.IncreaseScaleBy(-extra);
  if (!value.FitsInPrecision(type.precision)) return std::nullopt;
  const auto words = value.little_endian_array();
  return static_cast<Int128>(UInt128{words[1]} << 64 | words[0]);
}

}  // namespace tickset::io
