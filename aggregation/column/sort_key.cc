#include "tickset/aggregation/column/sort_key.h"

#include <algorithm>

namespace tickset {
namespace {

// A key is a marker and, after kValueMarker, either a big-endian number with its sign bit flipped,
// or bytes with each zero escaped and then kEnd.
constexpr char kValueMarker = 1;
constexpr char kNullMarker = 2;
constexpr std::string_view kEscapedZero("\0\1", 2);
constexpr std::string_view kEnd("\0\0", 2);

size_t NumberKeySize(const DataType& type) { return 1 + std::max(type.width(), sizeof(int64_t)); }

void AppendNumber(UInt128 number, size_t width, std::string& out) {
  number ^= UInt128{1} << (8 * width - 1);
  char bytes[sizeof(number)];
  for (size_t i = width; i-- > 0; number >>= 8) bytes[i] = static_cast<char>(number);
  out.append(bytes, width);
}

UInt128 ReadNumber(std::string_view bytes) {
  UInt128 number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number ^ (UInt128{1} << (8 * bytes.size() - 1));
}

void AppendEscaped(std::string_view bytes, std::string& out) {
  for (size_t zero; (zero = bytes.find('\0')) != std::string_view::npos;) {
    out.append(bytes.substr(0, zero)).append(kEscapedZero);
    bytes.remove_prefix(zero + 1);
  }
  out.append(bytes).append(kEnd);
}

void AppendUnescaped(std::string_view escaped, ColumnBuffer& out) {
  if (escaped.find('\0') == std::string_view::npos) return out.Append(escaped);
  std::string bytes;
  for (size_t i = 0; i < escaped.size(); i += escaped[i] == '\0' ? 2 : 1) bytes += escaped[i];
  out.Append(bytes);
}

}  // namespace

void AppendFromOrdinals(const DataType& type, const ColumnView& ordinals, ColumnBuffer& out) {
  VisitCellType(type.id, [&]<typename Cell>(Cell) {
    if constexpr (sizeof(Cell) <= sizeof(int64_t)) {
      const auto* from = ordinals.as<int64_t>();
      std::transform(from, from + ordinals.size, out.Extend<Cell>(ordinals.size),
                     [](int64_t ordinal) { return FromOrdinal<Cell>(ordinal); });
    }
  });
  out.CopyStates(ordinals, ordinals.size, [](size_t i) { return i; });
}

void AppendSortKey(const DataType& type, const ColumnView& cells, size_t index, std::string& out) {
  out += cells.has_value(index) ? kValueMarker : kNullMarker;
  if (!cells.has_value(index)) return;
  VisitCellType(type.id, [&]<typename Cell>(Cell) {
    const Cell cell = cells.as<Cell>()[index];
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      AppendEscaped(cell, out);
    } else if constexpr (std::is_same_v<Cell, Int128>) {
      AppendNumber(cell, sizeof(cell), out);
    } else {
      AppendNumber(ToOrdinal(cell), sizeof(int64_t), out);
    }
  });
}

std::string_view TakeSortKey(const DataType& type, std::string_view& keys) {
  size_t size = 1;
  if (!keys.empty() && keys[0] == kValueMarker) {
    size = type.is_bytes() ? std::min(keys.find(kEnd), keys.size()) + kEnd.size()
                           : NumberKeySize(type);
  }
  const std::string_view key = keys.substr(0, size);
  keys.remove_prefix(key.size());
  return key;
}

void AppendFromSortKey(const DataType& type, std::string_view key, ColumnBuffer& out) {
  // A merged state could hold any bytes at all.
  const bool is_whole =
      type.is_bytes() ? key.size() > kEnd.size() : key.size() == NumberKeySize(type);
  if (!is_whole) return out.AppendNull();
  key.remove_prefix(1);
  if (type.is_bytes()) {
    AppendUnescaped(key.substr(0, key.size() - kEnd.size()), out);
  } else if (HasOrdinal(type)) {
    const auto ordinal = static_cast<int64_t>(ReadNumber(key));
    AppendFromOrdinals(type, {1, &ordinal}, out);
  } else {
    out.Append(static_cast<Int128>(ReadNumber(key)));
  }
}

}  // namespace tickset
