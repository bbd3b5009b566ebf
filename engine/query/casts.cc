#include "tickset/engine/query/casts.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "spdlog/fmt/fmt.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/decimals.h"
#include "tickset/engine/query/times.h"
#include "tickset/rowset/roaring.h"

namespace tickset::query {
namespace {

using Literal = Expression::Literal;
using Computed = absl::StatusOr<Value>;

bool IsNumberOrBool(const DataType& type) { return type.is_numeric() || type.id == TypeId::kBool; }
bool IsBitmap(const DataType& type) {
  return type.id == TypeId::kBitmap || type.id == TypeId::kBitmap64;
}
bool IsUnsigned(const DataType& type) {
  return type.id >= TypeId::kUInt8 && type.id <= TypeId::kUInt64;
}

absl::Status NumberIsNotATime() {
  return absl::InvalidArgumentError(
      "a number is not a time: say what it counts with epoch_s, epoch_ms, epoch_us or epoch_ns, "
      "or use date for one like 20190729");
}

Expression ToFloating(const Expression& value, const DataType& type) {
  if (value.type.id == TypeId::kDecimal) {
    return MapRows(type, {value}, [scale = value.type.scale](const Row& in) -> Value {
      return DecimalToDouble(WholeOf(in[0]), scale);
    });
  }
  if (value.type.id != TypeId::kDouble) return ArrowCast(value, type);
  return MapRows(type, {value}, [](const Row& in) -> Computed {
    const double real = RealOf(in[0]);
    if (std::isinf(static_cast<float>(real)) == std::isinf(real)) return real;
    return absl::OutOfRangeError("out of the range of FLOAT");
  });
}

// To an integer halves go to even, and to a decimal away from zero.
Expression RoundFloating(const Expression& value, const DataType& type) {
  const auto unit = static_cast<double>(PowerOfTen(type.scale));
  return MapRows(type, {value}, [unit, type](const Row& in) -> Computed {
    const double scaled = RealOf(in[0]) * unit;
    const double rounded = type.is_integer() ? std::nearbyint(scaled) : std::round(scaled);
    if (std::abs(rounded) < 0x1p127) return static_cast<Int128>(rounded);
    return absl::OutOfRangeError(absl::StrCat("out of the range of ", type.ToString()));
  });
}

Computed ParseNumber(const std::string& text, const DataType& type) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(text);
  if (bool flag = false; type.id == TypeId::kBool) {
    if (absl::SimpleAtob(trimmed, &flag)) return Int128{flag};
    return absl::InvalidArgumentError("neither true nor false");
  }
  if (!type.is_floating()) return ParseDecimal(trimmed, type.scale);
  if (float real = 0; type.id == TypeId::kFloat && absl::SimpleAtof(trimmed, &real)) return real;
  if (double real = 0; absl::SimpleAtod(trimmed, &real)) return real;
  return absl::InvalidArgumentError("not a number");
}

Value FormatNumber(const Value& value, const DataType& type) {
  if (!type.is_floating()) return DescribeValue(type, value);
  const double real = RealOf(value);
  if (std::isnan(real)) return std::string("nan");
  std::string text = type.id == TypeId::kFloat ? fmt::format("{}", static_cast<float>(real))
                                               : fmt::format("{}", real);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

// Through a RowSet, so that what is not a bitmap fails and equal sets get equal bytes.
Expression ToBitmap(const Expression& value, const DataType& type) {
  const auto read = value.type.id == TypeId::kString ? FromRoaringBase64 : FromRoaring;
  const RoaringWidth width = type.id == TypeId::kBitmap ? RoaringWidth::k32 : RoaringWidth::k64;
  return MapRows(type, {value}, [read, width](const Row& in) -> Computed {
    TICKSET_ASSIGN_OR_RETURN(const RowSet ids, read(TextOf(in[0]), std::nullopt));
    return ToRoaring(ids, width);
  });
}

absl::StatusOr<Expression> Convert(const Expression& value, const DataType& to) {
  const DataType& from = value.type;
  const bool from_text = from.id == TypeId::kString;
  const bool to_text = to.id == TypeId::kString;
  const bool from_bytes = from_text || from.id == TypeId::kBinary || IsBitmap(from);
  if (IsNumberOrBool(from) && IsNumberOrBool(to)) return CastNumber(value, to);
  if (IsTime(from) && IsTime(to)) return RoundTime(value, to);
  if (from.is_numeric() && IsTime(to)) return NumberIsNotATime();
  if (from_text && IsTime(to)) return ParseTime(value, to);
  if (from_text && IsNumberOrBool(to)) {
    return MapRows(to, {value}, [to](const Row& in) { return ParseNumber(TextOf(in[0]), to); });
  }
  if (IsTime(from) && to_text) return FormatTime(value);
  if (IsNumberOrBool(from) && to_text) {
    return MapRows(to, {value}, [from](const Row& in) { return FormatNumber(in[0], from); });
  }
  if (IsBitmap(from) && to_text) {
    return MapRows(to, {value},
                   [](const Row& in) -> Value { return absl::Base64Escape(TextOf(in[0])); });
  }
  if (from_bytes && IsBitmap(to)) return ToBitmap(value, to);
  if (from_bytes && to.id == TypeId::kBinary) return Reinterpret(value, to);
  if (from_bytes && to_text) return ArrowCast(value, to);
  return absl::InvalidArgumentError(
      absl::StrCat("cannot convert ", from.ToString(), " to ", to.ToString()));
}

DataType CommonNumber(const DataType& a, const DataType& b) {
  if (a.id == TypeId::kBool || b.id == TypeId::kBool) return a.id == TypeId::kBool ? b : a;
  if (a.id == TypeId::kDouble || b.id == TypeId::kDouble) return TypeId::kDouble;
  if (a.is_floating() || b.is_floating()) return TypeId::kFloat;
  if (a.is_integer() && b.is_integer()) {
    const DataType& wider = a.width() > b.width() ? a : b;
    if (IsUnsigned(a) == IsUnsigned(b)) return wider;
    if (a.width() != b.width() && !IsUnsigned(wider)) return wider;
    if (a.id != TypeId::kUInt64 && b.id != TypeId::kUInt64) return TypeId::kInt64;
    return DataType::Decimal(DataType::kMaxPrecision, 0);
  }
  const DataType x = AsDecimal(a);
  const DataType y = AsDecimal(b);
  return CappedDecimal(std::max(x.precision - x.scale, y.precision - y.scale),
                       std::max(x.scale, y.scale));
}

absl::StatusOr<DataType> CommonOfTwo(const DataType& a, const DataType& b) {
  if (a == b) return a;
  if (IsNumberOrBool(a) && IsNumberOrBool(b)) return CommonNumber(a, b);
  if (IsTime(a) && IsTime(b)) {
    if (a.id != b.id) return a.id == TypeId::kTimestamp ? a : b;
    return DataType::Timestamp(std::max(a.unit, b.unit), a.zone.empty() ? b.zone : a.zone);
  }
  if (IsTime(a) || IsTime(b)) {
    if (a.is_numeric() || b.is_numeric()) return NumberIsNotATime();
    if (a.id == TypeId::kString || b.id == TypeId::kString) return IsTime(a) ? a : b;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("cannot mix ", a.ToString(), " and ", b.ToString(), " without a CAST"));
}

bool TakesType(const Expression& value, const DataType& type) {
  if (value.literal != Literal::kInteger) return value.literal != Literal::kNone;
  ColumnBuffer cell(type);
  return type.is_integer() && AppendValue(type, *value.constant, cell).ok();
}

}  // namespace

Expression CastNumber(const Expression& value, const DataType& type) {
  const DataType& from = value.type;
  if (from == type) return value;
  if (type.is_floating()) return ToFloating(value, type);
  if (type.id == TypeId::kBool) {
    return ArrowCast(CastNumber(value, from.is_integer() ? from : TypeId::kDouble), type);
  }
  if (from.is_floating()) return RoundFloating(value, type);
  if (from.id != TypeId::kDecimal && type.is_integer()) return ArrowCast(value, type);
  const DataType wide = AsDecimal(from);
  if (from.id != TypeId::kBool && type.id == TypeId::kDecimal && type.scale >= wide.scale &&
      type.precision - type.scale >= wide.precision - wide.scale) {
    return ArrowCast(value, type);  // Nothing can round or overflow.
  }
  return MapRows(type, {value}, [digits = type.scale - from.scale](const Row& in) -> Computed {
    return ShiftDecimal(WholeOf(in[0]), digits);
  });
}

absl::StatusOr<Expression> Cast(const Expression& value, const DataType& type) {
  if (value.literal == Literal::kNull) return Constant(type, Null{});
  TICKSET_ASSIGN_OR_RETURN(Expression cast, value.type == type ? value : Convert(value, type));
  cast.literal = Literal::kNone;
  if (value.literal == Literal::kNone || cast.constant) return cast;
  return absl::InvalidArgumentError(absl::StrCat(
      "cannot convert ", DescribeValue(value.type, *value.constant), " to ", type.ToString()));
}

absl::StatusOr<DataType> CommonType(const Expressions& values) {
  std::optional<DataType> common;
  // Literals come after the rest, and count only where they cannot take the type found so far.
  for (const Literal turn : {Literal::kNone, Literal::kInteger, Literal::kText, Literal::kNull}) {
    for (const Expression& value : values) {
      if (value.literal != turn || (common && TakesType(value, *common))) continue;
      TICKSET_ASSIGN_OR_RETURN(common, CommonOfTwo(common.value_or(value.type), value.type));
    }
  }
  return *common;
}

absl::StatusOr<Expressions> CastAll(const Expressions& values, const DataType& type) {
  Expressions cast;
  for (const Expression& value : values) {
    TICKSET_ASSIGN_OR_RETURN(cast.emplace_back(), Cast(value, type));
  }
  return cast;
}

absl::StatusOr<Expressions> Unify(const Expressions& values) {
  TICKSET_ASSIGN_OR_RETURN(const DataType type, CommonType(values));
  return CastAll(values, type);
}

absl::StatusOr<Expression> AsCondition(const Expression& value) {
  if (!IsNumberOrBool(value.type) && value.type.id != TypeId::kString) {
    return Needs("a condition", value.type);
  }
  return Cast(value, TypeId::kBool);
}

absl::StatusOr<Expression> AsTime(const Expression& value) {
  return IsTime(value.type) ? value : Cast(value, DataType::Timestamp(TimeUnit::kMicro));
}

absl::Status Needs(std::string_view wanted, const DataType& given) {
  return absl::InvalidArgumentError(absl::StrCat("needs ", wanted, ", not ", given.ToString()));
}

}  // namespace tickset::query
