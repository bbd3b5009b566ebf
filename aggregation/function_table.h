#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"

namespace tickset {

class AggregateBuilder;

struct AggregateFunction {
  // Picks the accumulators and the result for one use of the function (aggregate_builder.h).
  std::function<absl::Status(AggregateBuilder&)> define;
  // A call has this many columns, and then this many constant numbers.
  int min_columns = 1;
  int max_columns = 1;
  int parameters = 0;
};

// Aggregate functions by lower-case name. To add one, insert it in a copy.
using FunctionTable = std::map<std::string, AggregateFunction, std::less<>>;

FunctionTable BuiltinFunctions();

}  // namespace tickset
