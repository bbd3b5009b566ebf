// Comparisons and choices in SQL's logic of three values. Operands that meet have one type, and
// conditions are bools. An operand after the first can fail only in the rows that still need it.
#pragma once

#include "tickset/engine/query/expression.h"

namespace tickset::query {

Expression Not(const Expression& condition);
Expression And(const Expression& a, const Expression& b);
Expression Or(const Expression& a, const Expression& b);
Expression IsNull(const Expression& value);

// All NaNs are equal, and above infinity.
Expression Equal(const Expression& a, const Expression& b);
Expression AtMost(const Expression& a, const Expression& b);

Expression IsSame(const Expression& a, const Expression& b);  // IS NOT DISTINCT FROM
Expression In(const Expression& value, absl::Span<const Expression> candidates);

// `otherwise` is also for the rows where `condition` is null.
Expression Choose(const Expression& condition, const Expression& then, const Expression& otherwise);
Expression Coalesce(const Expression& a, const Expression& b);

}  // namespace tickset::query
