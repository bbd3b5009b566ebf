#include "tickset/engine/io/reading.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

#include "tickset/engine/io/number_text.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/time_text.h"

namespace tickset::io {
namespace {

using Cells = absl::Span<const TextCell>;
using Kind = TextCell::Kind;

// Whether the cell, in a column that is not text, can only mean that there is no value.
bool MeansNull(const TextCell& cell, const Reading& reading) {
  if (reading.is_exact || (cell.kind == Kind::kString && !reading.is_forced)) return false;
  const std::string_view text = absl::StripAsciiWhitespace(cell.text());
  for (const std::string_view word : {"", "NA", "N/A", "#N/A", "NULL", "None", "\\N", "<NA>"}) {
    if (absl::EqualsIgnoreCase(text, word)) return true;
  }
  return false;
}

// `parse(text, cell, value)` fills in one value, or says that it cannot.
template <typename T, typename Parse>
size_t ReadEach(const Reading& reading, Cells cells, ColumnBuffer& out, Parse parse) {
  T* values = out.Extend<T>(cells.size());
  CellState* states = nullptr;
  for (size_t i = 0; i < cells.size(); ++i) {
    const TextCell& cell = cells[i];
    if (!cell.is_null()) {
      if (parse(cell, values[i])) [[likely]]
        continue;
      if (!MeansNull(cell, reading)) return i;
    }
    if (states == nullptr) states = out.mutable_states();
    states[i] = CellState::kNull;
    values[i] = {};
  }
  return cells.size();
}

template <typename T>
bool FromChars(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

bool MustBeExact(const TextCell& cell, const Reading& reading) {
  return reading.is_exact && cell.kind != Kind::kValue;
}

inline bool MayBeNumber(const TextCell& cell, const Reading& reading) {
  if (reading.refuses_leading_zeros && HasLeadingZero(cell.text())) return false;
  return cell.kind != Kind::kString || reading.is_forced;
}

inline bool IsExactInteger(std::string_view text) {
  return text.front() > '0' || (text != "-0" && !HasLeadingZero(text));
}

std::optional<std::string> Plain(const TextCell& cell, const Reading& reading) {
  const auto digits = cell.kind == Kind::kValue ? Reading::Digits::kPlain : reading.digits;
  return PlainNumber(absl::StripAsciiWhitespace(cell.text()), digits);
}

template <typename T>
bool ParseUnusualInteger(const TextCell& cell, const Reading& reading, T& value) {
  std::optional<std::string> plain = Plain(cell, reading);
  if (!plain) return false;
  const size_t point = plain->find('.');
  if (reading.is_forced && point != std::string::npos &&
      plain->find_first_not_of('0', point + 1) == std::string::npos) {
    plain->resize(point);
  }
  return FromChars(*plain, value);
}

template <typename T>
bool ParseInteger(const TextCell& cell, const Reading& reading, T& value) {
  if (!MayBeNumber(cell, reading)) return false;
  if (FromChars(cell.text(), value)) [[likely]] {
    return !MustBeExact(cell, reading) || IsExactInteger(cell.text());
  }
  return !MustBeExact(cell, reading) && ParseUnusualInteger(cell, reading, value);
}

// Whether no other number in the column can round to the same double.
bool IsExactDouble(const TextCell& cell, const Reading& reading, double& value) {
  std::string text(cell.text());
  if (cell.kind == Kind::kValue) {
    constexpr double kFirstGap = 0x1p53;
    if (!FromChars(text, value)) return false;
    return !std::isfinite(value) || (std::abs(value) < kFirstGap && HasShortestDigits(text, value));
  }
  if (reading.digits == Reading::Digits::kDecimalComma) {
    if (absl::StrContains(text, '.')) return false;
    std::ranges::replace(text, ',', '.');
  }
  return FromChars(text, value) && IsOneSpelling(text, value, reading.exact_decimals);
}

template <typename T>
bool ParseFloat(const TextCell& cell, const Reading& reading, T& value) {
  if (!MayBeNumber(cell, reading)) {
    // JSON has no such numbers, so writers put them in strings.
    return !reading.is_exact && FromChars(cell.text(), value) && !std::isfinite(value);
  }
  if constexpr (std::is_same_v<T, double>) {
    if (reading.is_exact) return IsExactDouble(cell, reading, value);
  }
  if (reading.digits != Reading::Digits::kDecimalComma && FromChars(cell.text(), value))
    return true;
  const std::optional<std::string> plain = Plain(cell, reading);
  return plain && FromChars(*plain, value);
}

bool ParseDecimalCell(const TextCell& cell, const Reading& reading, Int128& value) {
  if (!MayBeNumber(cell, reading)) return false;
  const std::optional<std::string> plain = Plain(cell, reading);
  if (!plain) return false;
  // As a guess, a decimal is a wide integer. 1e17 and 1.0 are floats.
  const bool is_integer = plain->find_first_of(".eE") == std::string::npos;
  if (!is_integer && !reading.is_forced && reading.type.scale == 0) return false;
  if (MustBeExact(cell, reading) &&
      (!is_integer || *plain != cell.text() || !IsExactInteger(*plain)))
    return false;
  const std::optional<Int128> parsed = ParseDecimal(*plain, reading.type, reading.is_forced);
  value = parsed.value_or(0);
  return parsed.has_value();
}

bool ParseBool(const TextCell& cell, const Reading& reading, uint8_t& value) {
  const std::string_view text = absl::StripAsciiWhitespace(cell.text());
  const auto is_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](auto word) { return absl::EqualsIgnoreCase(text, word); });
  };
  if (reading.is_forced) {
    value = is_any({"true", "t", "yes", "y", "1"}) ? 1 : 0;
    return value == 1 || is_any({"false", "f", "no", "n", "0"});
  }
  value = is_any({"true"}) ? 1 : 0;
  if (cell.kind == Kind::kString || (value == 0 && !is_any({"false"}))) return false;
  if (!MustBeExact(cell, reading)) return true;
  const std::string& example = reading.exact_example;
  const char* for_false = example == "TRUE" ? "FALSE" : (example == "True" ? "False" : "false");
  return cell.text() == (value == 1 ? std::string_view(example) : for_false);
}

template <typename T>
size_t ReadTimes(const Reading& reading, Cells cells, ColumnBuffer& out,
                 std::optional<T> (*parse)(std::string_view, const Reading&)) {
  return ReadEach<T>(reading, cells, out, [&](const TextCell& cell, T& value) {
    const std::string_view text = absl::StripAsciiWhitespace(cell.text());
    if (text.size() > kMaxTimeBytes) return false;
    const std::optional<T> parsed = parse(text, reading);
    value = parsed.value_or(0);
    if (!parsed || !MustBeExact(cell, reading)) return parsed.has_value();
    return text.size() == cell.size &&
           (reading.exact_example.empty() || HaveSameShape(text, reading.exact_example));
  });
}

size_t ReadBytes(const Reading& reading, Cells cells, ColumnBuffer& out) {
  const bool takes_any_bytes = reading.type.id == TypeId::kBinary;
  return ReadEach<std::string_view>(reading, cells, out,
                                    [&](const TextCell& cell, std::string_view& value) {
                                      value = cell.text();
                                      return takes_any_bytes || IsUtf8(value);
                                    });
}

size_t ReadBase64(Cells cells, ColumnBuffer& out) {
  std::string bytes;
  for (const TextCell& cell : cells) {
    if (cell.size == 0) {
      out.AppendNull();
    } else if (absl::Base64Unescape(cell.text(), &bytes)) {
      out.Append(bytes);
    } else {
      break;
    }
  }
  return out.size();
}

}  // namespace

bool HasLeadingZero(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  return number.size() > 1 && number[0] == '0' && absl::ascii_isdigit(number[1]);
}

size_t ReadCells(const Reading& reading, Cells cells, ColumnBuffer& out) {
  const auto read = [&]<typename T>(T, auto parse) {
    return ReadEach<T>(reading, cells, out,
                       [&](const TextCell& cell, T& value) { return parse(cell, reading, value); });
  };
  switch (reading.type.id) {
    case TypeId::kBool:
      return read(uint8_t{}, ParseBool);
    case TypeId::kDate:
      return ReadTimes(reading, cells, out, ParseDate);
    case TypeId::kTimestamp:
      return ReadTimes(reading, cells, out, ParseTimestamp);
    case TypeId::kBitmap:
    case TypeId::kBitmap64:
      return ReadBase64(cells, out);
    case TypeId::kList:
      return 0;
    default:
      break;
  }
  return VisitCellType(reading.type.id, [&]<typename T>(T zero) {
    if (reading.only_nulls) return read(zero, [](auto&&...) { return false; });
    if constexpr (std::is_same_v<T, std::string_view>) {
      return ReadBytes(reading, cells, out);
    } else if constexpr (std::is_same_v<T, Int128>) {
      return read(zero, ParseDecimalCell);
    } else if constexpr (std::is_floating_point_v<T>) {
      return read(zero, [](auto&&... arguments) { return ParseFloat(arguments...); });
    } else {
      return read(zero, [](auto&&... arguments) { return ParseInteger(arguments...); });
    }
  });
}

}  // namespace tickset::io
