#include "tickset/engine/io/cell_text.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fmt/compile.h"

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

template <typename Number>
void AppendNumber(Number number, std::string& out) {
  if constexpr (std::is_floating_point_v<Number>) number = Canonical(number);
  fmt::basic_memory_buffer<char, 48> digits;
  fmt::format_to(fmt::appender(digits), FMT_COMPILE("{}"), number);
  out.append(digits.data(), digits.size());
}

// As DuckDB writes a BLOB.
void AppendBinary(std::string_view bytes, std::string& out) {
  for (const char byte : bytes) {
    if (absl::ascii_isprint(byte) && byte != '\\') {
      out += byte;
    } else {
      absl::StrAppendFormat(&out, "\\x%02X", static_cast<uint8_t>(byte));
    }
  }
}

}  // namespace

void AppendDecimal(Int128 unscaled, int scale, std::string& out) {
  if (unscaled < 0) out += '-';
  const size_t start = out.size();
  AppendNumber(unscaled < 0 ? -static_cast<UInt128>(unscaled) : static_cast<UInt128>(unscaled),
               out);
  if (scale <= 0) {
    out.append(-scale, '0');
    return;
  }
  const int digits = static_cast<int>(out.size() - start);
  if (digits <= scale) out.insert(start, scale - digits + 1, '0');
  out.insert(out.size() - scale, 1, '.');
}

CellText::CellText(DataType type) : type_(std::move(type)) {
  // A zone that has no name here is shown as UTC, which is the same instant.
  if (!type_.zone.empty() && type_.zone.find_first_of(".:") == std::string::npos &&
      !type_.zone.starts_with('/')) {
    absl::LoadTimeZone(type_.zone, &zone_);
  }
  if (type_.element) element_ = std::make_shared<CellText>(*type_.element);
}

void CellText::Append(const ColumnView& cells, size_t index, std::string& out) const {
  const auto bytes = [&] { return cells.as<std::string_view>()[index]; };
  switch (type_.id) {
    case TypeId::kBool:
      out += cells.as<uint8_t>()[index] != 0 ? "true" : "false";
      return;
    case TypeId::kDecimal:
      return AppendDecimal(cells.as<Int128>()[index], type_.scale, out);
    case TypeId::kDate: {
      const absl::CivilDay day = absl::CivilDay(1970) + cells.as<int32_t>()[index];
      absl::StrAppendFormat(&out, "%04d-%02d-%02d", day.year(), day.month(), day.day());
      return;
    }
    case TypeId::kTimestamp:
      return AppendTimestamp(cells.as<int64_t>()[index], out);
    case TypeId::kBinary:
      return AppendBinary(bytes(), out);
    case TypeId::kBitmap:
    case TypeId::kBitmap64:
      out += absl::Base64Escape(bytes());
      return;
    case TypeId::kList:
      return AppendList(bytes(), out);
    default:
      VisitCellType(type_.id, [&]<typename T>(T) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          out += bytes();
        } else {
          AppendNumber(cells.as<T>()[index], out);
        }
      });
  }
}

void CellText::AppendJson(const ColumnView& cells, size_t index, std::string& out) const {
  if (!cells.has_value(index)) {
    out += "null";
    return;
  }
  const size_t start = out.size();
  Append(cells, index, out);
  const bool is_number = type_.is_numeric() && absl::ascii_isdigit(out.back());
  if (is_number || type_.id == TypeId::kBool || type_.id == TypeId::kList) return;
  const std::string text = out.substr(start);
  out.resize(start);
  AppendJsonString(text, out);
}

void CellText::AppendTimestamp(int64_t units, std::string& out) const {
  constexpr absl::Time (*kFromUnits[])(int64_t) = {absl::FromUnixSeconds, absl::FromUnixMillis,
                                                   absl::FromUnixMicros, absl::FromUnixNanos};
  out += absl::FormatTime(type_.zone.empty() ? "%E4Y-%m-%d %H:%M:%E*S" : "%E4Y-%m-%d %H:%M:%E*S%Ez",
                          kFromUnits[static_cast<int>(type_.unit)](units), zone_);
}

void CellText::AppendList(std::string_view keys, std::string& out) const {
  const DataType& type = element_->type();
  ColumnBuffer elements(type);
  while (!keys.empty()) AppendFromSortKey(type, TakeSortKey(type, keys), elements);
  const ColumnView view = elements.view();
  out += '[';
  for (size_t i = 0; i < view.size; ++i) {
    if (i > 0) out += ", ";
    element_->AppendJson(view, i, out);
  }
  out += ']';
}

}  // namespace tickset::io
