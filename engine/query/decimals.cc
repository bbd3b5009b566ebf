#include "tickset/engine/query/decimals.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "tickset/aggregation/column/value.h"

namespace tickset::query {
namespace {

absl::Status Overflow() { return absl::OutOfRangeError("overflow"); }

}  // namespace

DataType AsDecimal(const DataType& type) {
  if (type.id == TypeId::kDecimal) return type;
  if (type.id == TypeId::kUInt64) return DataType::Decimal(20, 0);
  const size_t width = type.width();
  return DataType::Decimal(width == 1 ? 3 : width == 2 ? 5 : width == 4 ? 10 : 19, 0);
}

DataType CappedDecimal(int whole_digits, int scale) {
  return DataType::Decimal(std::clamp(whole_digits + scale, 1, DataType::kMaxPrecision), scale);
}

absl::StatusOr<Int128> ShiftDecimal(Int128 value, int digits) {
  if (value == 0 || digits < -DataType::kMaxPrecision) return 0;
  if (digits < 0) {
    const Int128 unit = PowerOfTen(-digits);
    return value / unit + value % unit / (unit / 2);
  }
  if (digits > DataType::kMaxPrecision ||
      __builtin_mul_overflow(value, PowerOfTen(digits), &value)) {
    return Overflow();
  }
  return value;
}

absl::StatusOr<Int128> ParseDecimal(std::string_view text, int scale) {
  text = absl::StripAsciiWhitespace(text);
  const bool is_negative = absl::ConsumePrefix(&text, "-");
  if (!is_negative) absl::ConsumePrefix(&text, "+");
  const size_t mark = text.find_first_of("eE");
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(text.substr(0, mark), absl::MaxSplits('.', 1));
  const std::string digits = absl::StrCat(parts.first, parts.second);
  int exponent = 0;
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), absl::ascii_isdigit) ||
      (mark != std::string_view::npos && !absl::SimpleAtoi(text.substr(mark + 1), &exponent))) {
    return absl::InvalidArgumentError("not a number");
  }

  // The digits of the result are the first `kept`, padded with zeros. The next one rounds.
  const int64_t kept = std::ssize(parts.first) + exponent + scale;
  const auto digit = [&](int64_t i) {
    return i >= 0 && i < std::ssize(digits) ? digits[i] - '0' : 0;
  };
  Int128 value = 0;
  for (int64_t i = 0; i < kept && (value != 0 || i < std::ssize(digits)); ++i) {
    if (value >= PowerOfTen(DataType::kMaxPrecision - 1)) return Overflow();
    value = value * 10 + digit(i);
  }
  if (digit(kept) >= 5) ++value;
  return is_negative ? -value : value;
}

double DecimalToDouble(Int128 value, int scale) {
  // Where both operands are exact, the one division rounds correctly.
  constexpr Int128 kLargestExact = Int128{1} << 53;
  constexpr int kLargestExactPower = 22;
  if (-kLargestExact <= value && value <= kLargestExact && scale <= kLargestExactPower) {
    return static_cast<double>(static_cast<int64_t>(value)) /
           static_cast<double>(PowerOfTen(scale));
  }
  const std::string digits = DescribeValue(DataType::Decimal(DataType::kMaxPrecision, 0), value);
  return std::strtod(absl::StrCat(digits, "e-", scale).c_str(), nullptr);
}

}  // namespace tickset::query
