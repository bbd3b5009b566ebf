#include "tickset/engine/query/logic.h"

#include <algorithm>
#include <cmath>

namespace tickset::query {
namespace {

Expression Test(const char* kernel, const Expressions& arguments) {
  return Kernel(kernel, TypeId::kBool, arguments);
}

Expression OrIfNull(const Expression& condition, bool fallback) {
  return Test("coalesce", {condition, Constant(TypeId::kBool, Int128{fallback})});
}

bool MayBeNaN(const Expression& value) {
  if (!value.type.is_floating() || !value.constant) return value.type.is_floating();
  const auto* real = std::get_if<double>(&*value.constant);
  return real != nullptr && std::isnan(*real);
}

Expression EqualsAny(const Expression& value, absl::Span<const Expression> candidates) {
  if (candidates.size() == 1) return Equal(value, candidates[0]);
  const size_t half = candidates.size() / 2;
  return Test("or_kleene", {EqualsAny(value, candidates.first(half)),
                            EqualsAny(value, candidates.subspan(half))});
}

}  // namespace

Expression Not(const Expression& condition) { return Test("invert", {condition}); }

Expression And(const Expression& a, const Expression& b) {
  return Test("and_kleene", {a, OnlyWhere(OrIfNull(a, true), b)});
}

Expression Or(const Expression& a, const Expression& b) {
  return Test("or_kleene", {a, OnlyWhere(Not(OrIfNull(a, false)), b)});
}

Expression IsNull(const Expression& value) { return Test("is_null", {value}); }

Expression Equal(const Expression& a, const Expression& b) {
  Expression equal = Test("equal", {a, b});
  if (!MayBeNaN(a) || !MayBeNaN(b)) return equal;
  return Test("or", {equal, Test("and", {Test("is_nan", {a}), Test("is_nan", {b})})});
}

Expression AtMost(const Expression& a, const Expression& b) {
  const Expression at_most = Test("less_equal", {a, b});
  return MayBeNaN(b) ? Test("or", {at_most, Test("is_nan", {b})}) : at_most;
}

Expression IsSame(const Expression& a, const Expression& b) {
  return Test("coalesce", {Equal(a, b), Test("and", {IsNull(a), IsNull(b)})});
}

Expression In(const Expression& value, absl::Span<const Expression> candidates) {
  Row constants;
  for (const Expression& candidate : candidates) {
    if (!candidate.constant || std::holds_alternative<Null>(*candidate.constant)) break;
    constants.push_back(*candidate.constant);
  }
  // Arrow's hash set tells the two zeros of a float apart.
  if (constants.size() < candidates.size() || value.type.is_floating()) {
    return EqualsAny(value, candidates);
  }
  return Test("if_else",
              {IsNull(value), Constant(TypeId::kBool, Null{}), IsOneOf(value, constants)});
}

Expression Choose(const Expression& condition, const Expression& then,
                  const Expression& otherwise) {
  const Expression is_true = OrIfNull(condition, false);
  return Kernel("if_else", then.type,
                {is_true, OnlyWhere(is_true, then), OnlyWhere(Not(is_true), otherwise)});
}

Expression Coalesce(const Expression& a, const Expression& b) {
  const Expression is_null = IsNull(a);
  return Kernel("if_else", a.type, {is_null, OnlyWhere(is_null, b), a});
}

}  // namespace tickset::query
