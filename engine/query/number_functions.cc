#include <algorithm>
#include <cmath>
#include <utility>

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/decimals.h"
#include "tickset/engine/query/functions.h"
#include "tickset/engine/query/logic.h"
#include "tickset/engine/query/times.h"

namespace tickset::query {
namespace {

using Arguments = const Expressions&;
using Computed = absl::StatusOr<Value>;

absl::StatusOr<DataType> NumberType(Arguments in) {
  for (const Expression& value : in) {
    if (!value.type.is_numeric() && value.literal != Expression::Literal::kText) {
      return Needs("a number", value.type);
    }
  }
  TICKSET_ASSIGN_OR_RETURN(DataType type, CommonType(in));
  if (!type.is_numeric()) return Needs("a number", type);
  return type;
}

Bound KernelIn(const DataType& type, const char* kernel, Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const Expressions cast, CastAll(in, type));
  return Kernel(kernel, type, cast);
}

// Arrow refuses decimal operands whose result might need over 38 digits, and DuckDB only values
// that do. So those go row by row.
template <bool kIsSum>
Computed AddDecimals(const Row& row) {
  Int128 result = 0;
  if (kIsSum ? __builtin_add_overflow(WholeOf(row[0]), WholeOf(row[1]), &result)
             : __builtin_sub_overflow(WholeOf(row[0]), WholeOf(row[1]), &result)) {
    return absl::OutOfRangeError("overflow");
  }
  return result;
}

Computed MultiplyDecimals(const Row& row) {
  Int128 product = 0;
  if (!__builtin_mul_overflow(WholeOf(row[0]), WholeOf(row[1]), &product)) return product;
  return absl::OutOfRangeError("overflow");
}

Bound AddOrSubtract(Arguments in, int sign) {
  if (IsTime(in[0].type) || IsTime(in[1].type)) return AddToTime(in[0], sign, in[1]);
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(in));
  if (type.id != TypeId::kDecimal) {
    if (type.is_floating()) return KernelIn(type, sign > 0 ? "add" : "subtract", in);
    return KernelIn(type, sign > 0 ? "add_checked" : "subtract_checked", in);
  }
  TICKSET_ASSIGN_OR_RETURN(const Expressions cast, CastAll(in, type));
  const DataType result = CappedDecimal(type.precision - type.scale + 1, type.scale);
  if (result.precision > type.precision) return Kernel(sign > 0 ? "add" : "subtract", result, cast);
  return MapRows(result, cast, sign > 0 ? AddDecimals<true> : AddDecimals<false>);
}

Bound Minus(Arguments in) {
  if (in.size() == 2) return AddOrSubtract(in, -1);
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(in));
  if (!type.is_integer()) return KernelIn(type, "negate", in);
  return KernelIn(type, "subtract_checked", {Constant(type, Int128{0}), in[0]});
}

Bound Divide(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(in));
  return KernelIn(type.id == TypeId::kFloat ? type : TypeId::kDouble, "divide", in);
}

// The operands in `type`, with a divisor of zero made null.
absl::StatusOr<Expressions> DivisionOperands(Arguments in, const DataType& type) {
  TICKSET_ASSIGN_OR_RETURN(Expressions cast, CastAll(in, type));
  const Expression zero = CastNumber(Constant(TypeId::kInt32, Int128{0}), type);
  cast[1] = Choose(Equal(cast[1], zero), Constant(type, Null{}), cast[1]);
  return cast;
}

Bound DivideWhole(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(DataType type, NumberType(in));
  const bool is_whole = in[0].type.is_integer() && in[1].type.is_integer();
  if (type.id == TypeId::kDecimal && !is_whole) type = TypeId::kDouble;
  TICKSET_ASSIGN_OR_RETURN(const Expressions operands, DivisionOperands(in, type));
  if (type.id != TypeId::kDecimal) return Kernel("divide_checked", type, operands);
  return MapRows(type, operands,
                 [](const Row& row) { return Value(WholeOf(row[0]) / WholeOf(row[1])); });
}

Bound Remainder(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(in));
  if (type.is_floating()) {
    TICKSET_ASSIGN_OR_RETURN(const Expressions cast, CastAll(in, type));
    return MapRows(type, cast,
                   [](const Row& row) { return Value(std::fmod(RealOf(row[0]), RealOf(row[1]))); });
  }
  TICKSET_ASSIGN_OR_RETURN(const Expressions operands, DivisionOperands(in, type));
  if (type.id == TypeId::kDecimal) {
    return MapRows(type, operands,
                   [](const Row& row) { return Value(WholeOf(row[0]) % WholeOf(row[1])); });
  }
  const Expression quotient = Kernel("divide_checked", type, operands);
  return Kernel("subtract", type, {operands[0], Kernel("multiply", type, {quotient, operands[1]})});
}

Bound Abs(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(in));
  return KernelIn(type, "abs_checked", in);
}

Bound Sign(Arguments in) {
  TICKSET_RETURN_IF_ERROR(NumberType(in).status());
  return MapRows(TypeId::kInt8, {CastNumber(in[0], TypeId::kDouble)}, [](const Row& row) {
    return Value(Int128{(RealOf(row[0]) > 0) - (RealOf(row[0]) < 0)});
  });
}

Value RoundReal(double value, int digits) {
  const double unit = std::pow(10.0, std::abs(digits));
  const double rounded =
      digits < 0 ? std::round(value / unit) * unit : std::round(value * unit) / unit;
  return std::isfinite(rounded) ? rounded : digits < 0 ? 0.0 : value;
}

Bound Round(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(DataType type, NumberType({in[0]}));
  if (type.is_integer()) {  // An unsigned one widens.
    TICKSET_ASSIGN_OR_RETURN(type,
                             CommonType({Constant(type, Null{}), Constant(TypeId::kInt8, Null{})}));
  }
  const Value places = in.size() == 1 ? Int128{0} : in[1].constant.value_or(Null{});
  if ((in.size() == 2 && !in[1].type.is_integer()) || std::holds_alternative<Null>(places)) {
    return absl::InvalidArgumentError("needs a constant whole number of digits");
  }
  const int digits = static_cast<int>(std::clamp<Int128>(WholeOf(places), -1000, 1000));
  if (type.is_floating()) {
    return MapRows(type, {in[0]},
                   [=](const Row& row) { return RoundReal(RealOf(row[0]), digits); });
  }
  if (digits >= type.scale) return Cast(in[0], type);
  const int scale = std::max(digits, 0);
  const DataType result =
      type.is_integer() ? type : CappedDecimal(type.precision - scale + 1, scale);
  return MapRows(result, {in[0]}, [=](const Row& row) -> Computed {
    TICKSET_ASSIGN_OR_RETURN(const Int128 kept, ShiftDecimal(WholeOf(row[0]), digits - type.scale));
    return ShiftDecimal(kept, scale - digits);
  });
}

// floor if `direction` is -1, and ceil if it is 1.
Bound RoundToward(int direction, Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(in));
  if (type.id != TypeId::kDecimal) {
    return KernelIn(type.is_floating() ? type : TypeId::kDouble, direction < 0 ? "floor" : "ceil",
                    in);
  }
  const Int128 unit = PowerOfTen(type.scale);
  return MapRows(CappedDecimal(type.precision, 0), in, [=](const Row& row) {
    const Int128 value = WholeOf(row[0]);
    return Value(value / unit + (value % unit * direction > 0 ? direction : 0));
  });
}

ScalarFunction OfDoubles(const char* kernel, size_t arguments = 1,
                         TypeId result = TypeId::kDouble) {
  const auto bind = [=](Arguments in) -> Bound {
    TICKSET_RETURN_IF_ERROR(NumberType(in).status());
    TICKSET_ASSIGN_OR_RETURN(const Expressions cast, CastAll(in, TypeId::kDouble));
    return Kernel(kernel, result, cast);
  };
  return {arguments, arguments, bind, true};
}

}  // namespace

Bound Multiply(Arguments factors) {
  TICKSET_ASSIGN_OR_RETURN(const DataType type, NumberType(factors));
  if (type.is_floating()) return KernelIn(type, "multiply", factors);
  if (type.is_integer()) return KernelIn(type, "multiply_checked", factors);
  Expressions cast;
  for (const Expression& factor : factors) {
    TICKSET_ASSIGN_OR_RETURN(cast.emplace_back(),
                             factor.type.is_numeric() ? factor : Cast(factor, type));
  }
  const DataType a = AsDecimal(cast[0].type);
  const DataType b = AsDecimal(cast[1].type);
  const int scale = a.scale + b.scale;
  if (scale > DataType::kMaxPrecision) {
    return absl::InvalidArgumentError("the product has over 38 decimal places: cast to DOUBLE");
  }
  const int precision = a.precision + b.precision + 1;
  const DataType result = CappedDecimal(precision - scale, scale);
  if (precision > DataType::kMaxPrecision) return MapRows(result, cast, MultiplyDecimals);
  return Kernel("multiply", result, {CastNumber(cast[0], a), CastNumber(cast[1], b)});
}

void AddNumberFunctions(ScalarFunctions& all) {
  all["+"] = {2, 2, [](Arguments in) { return AddOrSubtract(in, 1); }};
  all["-"] = {1, 2, Minus};
  all["*"] = {2, 2, Multiply, true};
  all["/"] = {2, 2, Divide, true};
  all["//"] = {2, 2, DivideWhole, true};
  all["%"] = {2, 2, Remainder, true};
  all["abs"] = {1, 1, Abs, true};
  all["sign"] = {1, 1, Sign, true};
  all["round"] = {1, 2, Round, true};
  all["floor"] = {1, 1, [](Arguments in) { return RoundToward(-1, in); }, true};
  all["ceil"] = {1, 1, [](Arguments in) { return RoundToward(1, in); }, true};
  all["pow"] = all["power"] = OfDoubles("power", 2);
  all["sqrt"] = OfDoubles("sqrt_checked");
  all["exp"] = OfDoubles("exp");
  all["ln"] = OfDoubles("ln_checked");
  all["log2"] = OfDoubles("log2_checked");
  all["log10"] = OfDoubles("log10_checked");
  all["isnan"] = OfDoubles("is_nan", 1, TypeId::kBool);
  all["isinf"] = OfDoubles("is_inf", 1, TypeId::kBool);
  all["isfinite"] = OfDoubles("is_finite", 1, TypeId::kBool);
}

}  // namespace tickset::query
