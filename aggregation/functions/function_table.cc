#include "tickset/aggregation/function_table.h"

#include "tickset/aggregation/functions/functions.h"

namespace tickset {

FunctionTable BuiltinFunctions() {
  return {
      {"count", {functions::Count, 0, 1}},
      {"count_if", {functions::CountIf}},
      {"sum", {functions::Sum}},
      {"abs_sum", {functions::AbsSum}},
      {"avg", {functions::Avg}},
      {"var", {functions::Var}},
      {"std", {functions::Std}},
      {"var_pop", {functions::VarPop}},
      {"std_pop", {functions::StdPop}},
      {"wsum", {functions::WeightedSum, 2, 2}},
      {"wavg", {functions::WeightedAvg, 2, 2}},
      {"min", {functions::Min}},
      {"max", {functions::Max}},
      {"count_distinct", {functions::CountDistinct}},
      {"unique", {functions::Unique}},
      {"distinct", {functions::Distinct}},
      {"median", {functions::Median}},
      {"quantile", {functions::Quantile, 1, 1, 1}},
      {"approx_quantile", {functions::ApproxQuantile, 1, 1, 1}},
      {"first", {functions::First, 1, 2}},
      {"last", {functions::Last, 1, 2}},
      {"list", {functions::List, 1, 2}},
      {"arg_min", {functions::ArgMin, 2, 2}},
      {"arg_max", {functions::ArgMax, 2, 2}},
  };
}

}  // namespace tickset
