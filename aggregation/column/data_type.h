// Column types and schemas.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tickset {

using Int128 = __int128;
using UInt128 = unsigned __int128;

// Each comment gives the C++ type of one cell of a ColumnView, where the name does not.
enum class TypeId : uint8_t {
  kBool,  // uint8_t, 0 or 1
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat,
  kDouble,
  kDecimal,    // Int128, unscaled
  kDate,       // int32_t, days since 1970
  kTimestamp,  // int64_t, units since 1970
  kString,     // std::string_view, as are all that follow
  kBinary,
  kBitmap,    // the portable 32-bit Roaring format, or the 64-bit one if it came as that
  kBitmap64,  // the portable 64-bit Roaring format
  kList,      // the sort keys of its elements, end to end (sort_key.h)
};

enum class TimeUnit : uint8_t { kSecond, kMilli, kMicro, kNano };

struct DataType {
  static constexpr int kMaxPrecision = 38;

  static DataType Decimal(int precision, int scale);
  static DataType Timestamp(TimeUnit unit, std::string zone = "");
  static DataType List(DataType element);

  DataType(TypeId id = TypeId::kInt64) : id(id) {}

  bool is_integer() const { return id >= TypeId::kInt8 && id <= TypeId::kUInt64; }
  bool is_floating() const { return id == TypeId::kFloat || id == TypeId::kDouble; }
  bool is_numeric() const { return id >= TypeId::kInt8 && id <= TypeId::kDecimal; }
  bool is_bytes() const { return id >= TypeId::kString; }
  // The size of one cell of a ColumnView.
  size_t width() const;
  // As DuckDB spells it: BIGINT, DECIMAL(9,2), VARCHAR[].
  std::string ToString() const;
  bool operator==(const DataType& other) const;

  TypeId id;
  int precision = 0;
  int scale = 0;
  TimeUnit unit = TimeUnit::kMicro;
  std::string zone;
  std::shared_ptr<const DataType> element;
};

struct Field {
  enum class Role : uint8_t {
    kValue,
    // Part of what identifies a row. Messages about the row quote it.
    kKey,
    // A filter's condition. Where it is in error, nobody knows whether the row belongs, so all
    // that depends on the row is in error too.
    kGuard,
  };

  std::string name;
  DataType type;
  Role role = Role::kValue;
};

using Schema = std::vector<Field>;

// The position of the column called `name`, or NotFound.
absl::StatusOr<size_t> FindColumn(const Schema& schema, std::string_view name);

// InvalidArgument if two columns share a name, or a type is malformed.
absl::Status CheckSchema(const Schema& schema);

// Calls `visit` with a zero of the C++ type that holds one cell of `id`.
template <typename Visitor>
decltype(auto) VisitCellType(TypeId id, Visitor&& visit) {
  switch (id) {
    case TypeId::kInt8:
      return visit(int8_t{});
    case TypeId::kInt16:
      return visit(int16_t{});
    case TypeId::kInt32:
    case TypeId::kDate:
      return visit(int32_t{});
    case TypeId::kInt64:
    case TypeId::kTimestamp:
      return visit(int64_t{});
    case TypeId::kBool:
    case TypeId::kUInt8:
      return visit(uint8_t{});
    case TypeId::kUInt16:
      return visit(uint16_t{});
    case TypeId::kUInt32:
      return visit(uint32_t{});
    case TypeId::kUInt64:
      return visit(uint64_t{});
    case TypeId::kFloat:
      return visit(float{});
    case TypeId::kDouble:
      return visit(double{});
    case TypeId::kDecimal:
      return visit(Int128{});
    default:
      return visit(std::string_view{});
  }
}

inline size_t DataType::width() const {
  return VisitCellType(id, [](auto cell) { return sizeof(cell); });
}

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, DataType::kMaxPrecision + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// For an exponent from 0 to 38.
constexpr Int128 PowerOfTen(int exponent) { return kPowersOfTen[exponent]; }

// VisitCellType for code that only moves or compares cells: a type for each width, and bytes.
template <typename Visitor>
decltype(auto) VisitCellWidth(const DataType& type, Visitor&& visit) {
  if (type.is_bytes()) return visit(std::string_view{});
  switch (type.width()) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    case 8:
      return visit(uint64_t{});
    default:
      return visit(UInt128{});
  }
}

}  // namespace tickset
