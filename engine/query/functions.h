// The operators and scalar functions of the language.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>

#include "tickset/engine/query/expression.h"

namespace tickset::query {

using Bound = absl::StatusOr<Expression>;

struct ScalarFunction {
  static constexpr size_t kAny = std::numeric_limits<size_t>::max();

  size_t min_arguments;
  size_t max_arguments;
  // Checks the arguments' types and makes the call.
  std::function<Bound(const Expressions&)> bind;
  // So text in a column that it reads directly can only be a bad cell.
  bool takes_only_numbers = false;
};

// By Syntax::name.
using ScalarFunctions = std::map<std::string, ScalarFunction, std::less<>>;

const ScalarFunctions& AllScalarFunctions();

void AddNumberFunctions(ScalarFunctions& functions);
void AddTimeFunctions(ScalarFunctions& functions);

// a + b or a - b, by `sign`, where one of them is a date or timestamp.
Bound AddToTime(const Expression& a, int sign, const Expression& b);
Bound Multiply(const Expressions& factors);

// The text of an argument that must be the same for every row.
absl::StatusOr<std::string> ConstantText(const Expression& argument, std::string_view what);

}  // namespace tickset::query
