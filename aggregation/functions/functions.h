// The built-in aggregates. Each is listed in function_table.cc.
#pragma once

#include "absl/status/status.h"

#include "tickset/aggregation/aggregate_builder.h"

namespace tickset::functions {

// counts.cc
absl::Status Count(AggregateBuilder& builder);
absl::Status CountIf(AggregateBuilder& builder);

// sums.cc
absl::Status Sum(AggregateBuilder& builder);
absl::Status AbsSum(AggregateBuilder& builder);
absl::Status Avg(AggregateBuilder& builder);
absl::Status Var(AggregateBuilder& builder);
absl::Status Std(AggregateBuilder& builder);
absl::Status VarPop(AggregateBuilder& builder);
absl::Status StdPop(AggregateBuilder& builder);
absl::Status WeightedSum(AggregateBuilder& builder);
absl::Status WeightedAvg(AggregateBuilder& builder);

// values.cc
absl::Status Min(AggregateBuilder& builder);
absl::Status Max(AggregateBuilder& builder);
absl::Status CountDistinct(AggregateBuilder& builder);
absl::Status Unique(AggregateBuilder& builder);
absl::Status Distinct(AggregateBuilder& builder);

// quantiles.cc
absl::Status Median(AggregateBuilder& builder);
absl::Status Quantile(AggregateBuilder& builder);
absl::Status ApproxQuantile(AggregateBuilder& builder);

// positions.cc
absl::Status First(AggregateBuilder& builder);
absl::Status Last(AggregateBuilder& builder);
absl::Status List(AggregateBuilder& builder);
absl::Status ArgMin(AggregateBuilder& builder);
absl::Status ArgMax(AggregateBuilder& builder);

}  // namespace tickset::functions
