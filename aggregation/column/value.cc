#include "tickset/aggregation/column/value.h"

#include <charconv>
#include <limits>

#include "absl/numeric/int128.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

template <typename Cell>
bool Fits(const DataType& type, Int128 number) {
  if constexpr (std::is_same_v<Cell, Int128>) {
    return number < PowerOfTen(type.precision) && number > -PowerOfTen(type.precision);
  } else {
    return static_cast<Cell>(number) == number && (type.id != TypeId::kBool || number <= 1);
  }
}

template <typename Cell>
bool AppendScalar(const DataType& type, const Value& value, ColumnBuffer& out) {
  const auto* number = std::get_if<Int128>(&value);
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    const auto* bytes = std::get_if<std::string>(&value);
    if (bytes == nullptr || type.id == TypeId::kList) return false;
    out.Append(*bytes);
  } else if constexpr (std::is_floating_point_v<Cell>) {
    const auto* real = std::get_if<double>(&value);
    if (real == nullptr && number == nullptr) return false;
    out.Append(real != nullptr ? static_cast<Cell>(*real) : static_cast<Cell>(*number));
  } else {
    if (number == nullptr || !Fits<Cell>(type, *number)) return false;
    out.Append(static_cast<Cell>(*number));
  }
  return true;
}

absl::Status AppendList(const DataType& element, const std::vector<Value>& values,
                        ColumnBuffer& out) {
  ColumnBuffer cells(element);
  std::string keys;
  for (const Value& value : values) {
    TICKSET_RETURN_IF_ERROR(AppendValue(element, value, cells));
    AppendSortKey(element, cells.view(), cells.size() - 1, keys);
  }
  out.Append(keys);
  return absl::OkStatus();
}

std::vector<Value> ReadList(const DataType& element, std::string_view keys) {
  ColumnBuffer cells(element);
  std::vector<Value> values;
  while (!keys.empty()) {
    AppendFromSortKey(element, TakeSortKey(element, keys), cells);
    values.push_back(ReadValue(element, cells.view(), values.size()));
  }
  return values;
}

std::string DescribeNumber(const DataType& type, Int128 number) {
  if (type.id == TypeId::kBool && number >> 1 == 0) return number != 0 ? "true" : "false";
  if (type.id == TypeId::kDate && Fits<int32_t>(type, number)) {
    return absl::FormatCivilTime(absl::CivilDay(1970) + static_cast<int64_t>(number));
  }
  if (type.id == TypeId::kTimestamp && Fits<int64_t>(type, number)) {
    const auto unit = absl::Seconds(1) / static_cast<int64_t>(PowerOfTen(3 * int(type.unit)));
    return absl::FormatTime("%Y-%m-%d %H:%M:%E*S",
                            absl::UnixEpoch() + unit * static_cast<int64_t>(number),
                            absl::UTCTimeZone());
  }
  const UInt128 magnitude = number < 0 ? -static_cast<UInt128>(number) : number;
  std::string digits = absl::StrFormat("%0*d", type.scale + 1, absl::uint128(magnitude));
  if (type.scale > 0) digits.insert(digits.size() - type.scale, ".");
  return number < 0 ? "-" + digits : digits;
}

std::string DescribeBytes(const DataType& type, const std::string& bytes) {
  constexpr size_t kLongest = 60;
  size_t size = std::min(bytes.size(), kLongest);
  const bool is_text = type.id == TypeId::kString;
  while (is_text && size > 0 && size < bytes.size() && (bytes[size] & 0xC0) == 0x80) --size;
  const std::string shown = bytes.substr(0, size);
  return absl::StrCat("'", is_text ? absl::Utf8SafeCHexEscape(shown) : absl::CHexEscape(shown),
                      size < bytes.size() ? "...'" : "'");
}

}  // namespace

Value ReadValue(const DataType& type, const ColumnView& cells, size_t index) {
  if (cells.state(index) == CellState::kError && cells.may_have_errors()) {
    return CellError{cells.causes[index]};
  }
  if (!cells.has_value(index)) return Null{};
  return VisitCellType(type.id, [&]<typename Cell>(Cell) -> Value {
    const Cell cell = cells.as<Cell>()[index];
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      if (type.id == TypeId::kList) return ReadList(*type.element, cell);
      return std::string(cell);
    } else {
      return static_cast<std::conditional_t<std::is_floating_point_v<Cell>, double, Int128>>(cell);
    }
  });
}

absl::Status AppendValue(const DataType& type, const Value& value, ColumnBuffer& out) {
  if (std::holds_alternative<Null>(value)) {
    out.AppendNull();
  } else if (const auto* error = std::get_if<CellError>(&value)) {
    out.AppendError(error->cause);
  } else if (const auto* list = std::get_if<std::vector<Value>>(&value); list && type.element) {
    return AppendList(*type.element, *list, out);
  } else if (!VisitCellType(type.id, [&]<typename Cell>(Cell) {
               return AppendScalar<Cell>(type, value, out);
             })) {
    return absl::InvalidArgumentError(
        absl::StrCat(type.ToString(), " cannot hold ", DescribeValue(type, value)));
  }
  return absl::OkStatus();
}

std::string DescribeValue(const DataType& type, const Value& value) {
  if (const auto* number = std::get_if<Int128>(&value)) return DescribeNumber(type, *number);
  if (const auto* bytes = std::get_if<std::string>(&value)) return DescribeBytes(type, *bytes);
  if (const auto* real = std::get_if<double>(&value)) {
    char text[32];
    return {text, std::to_chars(text, std::end(text), *real).ptr};
  }
  if (const auto* list = std::get_if<std::vector<Value>>(&value)) {
    constexpr size_t kLongest = 8;
    std::vector<std::string> shown;
    for (size_t i = 0; i < std::min(list->size(), kLongest); ++i) {
      shown.push_back(DescribeValue(type.element ? *type.element : type, (*list)[i]));
    }
    if (list->size() > kLongest) shown.emplace_back("...");
    return absl::StrCat("[", absl::StrJoin(shown, ", "), "]");
  }
  return std::holds_alternative<Null>(value) ? "NULL" : "<error>";
}

}  // namespace tickset
