#include "tickset/engine/verify/value_order.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tickset::verify {

bool ValueLess::operator()(const Value& a, const Value& b) const {
  if (IsError(a) || IsError(b)) return !IsError(a);
  if (IsNull(a) || IsNull(b)) return !IsNull(a);
  if (const auto* x = std::get_if<Int128>(&a)) return *x < std::get<Int128>(b);
  if (const auto* x = std::get_if<std::string>(&a)) return *x < std::get<std::string>(b);
  if (const auto* x = std::get_if<Row>(&a)) return (*this)(*x, std::get<Row>(b));
  const double x = std::get<double>(a);
  const double y = std::get<double>(b);
  return !std::isnan(x) && (std::isnan(y) || x < y);
}

bool ValueLess::operator()(const Row& a, const Row& b) const {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(), *this);
}

Value Canonical(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return value;
  if (std::isnan(*number)) return std::numeric_limits<double>::quiet_NaN();
  return *number == 0 ? 0.0 : *number;
}

}  // namespace tickset::verify
