// Forms of a cell in which plain comparison gives its type's order, and equal values are equal
// bits: -0.0 is 0.0, and all NaNs are one value above infinity.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/types/span.h"

#include "tickset/aggregation/column/column_buffer.h"

namespace tickset {

template <typename Float>
Float Canonical(Float value) {
  return std::isnan(value) ? std::numeric_limits<Float>::quiet_NaN() : value + Float{0};
}

// Types of up to 8 bytes have an ordinal.
inline bool HasOrdinal(const DataType& type) { return type.width() <= sizeof(int64_t); }

template <typename Cell>
int64_t ToOrdinal(Cell cell) {
  if constexpr (std::is_floating_point_v<Cell>) {
    const auto bits = std::bit_cast<int64_t>(Canonical<double>(cell));
    return bits ^ static_cast<int64_t>(static_cast<uint64_t>(bits >> 63) >> 1);
  } else if constexpr (std::is_same_v<Cell, uint64_t>) {
    return static_cast<int64_t>(cell ^ (uint64_t{1} << 63));
  } else {
    return cell;
  }
}

template <typename Cell>
Cell FromOrdinal(int64_t ordinal) {
  if constexpr (std::is_floating_point_v<Cell>) {
    const auto magnitude_flip = static_cast<int64_t>(static_cast<uint64_t>(ordinal >> 63) >> 1);
    return static_cast<Cell>(std::bit_cast<double>(ordinal ^ magnitude_flip));
  } else if constexpr (std::is_same_v<Cell, uint64_t>) {
    return static_cast<uint64_t>(ordinal) ^ (uint64_t{1} << 63);
  } else {
    return static_cast<Cell>(ordinal);
  }
}

// Appends to `out` the cells that have these ordinals.
void AppendFromOrdinals(const DataType& type, const ColumnView& ordinals, ColumnBuffer& out);

// Every cell has a sort key, and nulls sort last. No key is a prefix of another, so keys put end to
// end sort as a tuple does. An error is written as a null.
void AppendSortKey(const DataType& type, const ColumnView& cells, size_t index, std::string& out);

// Turns a key into one that sorts the other way, or back.
inline void ReverseOrder(absl::Span<char> key) {
  for (char& byte : key) byte = static_cast<char>(~byte);
}

// Removes the first key from `keys` and returns it.
std::string_view TakeSortKey(const DataType& type, std::string_view& keys);

// Appends to `out` the cell that has this sort key.
void AppendFromSortKey(const DataType& type, std::string_view key, ColumnBuffer& out);

}  // namespace tickset
