// Every built-in aggregate as a function of a whole group. It shares no code with the accumulators.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tickset/aggregation/column/value.h"

namespace tickset::verify {

struct PlainGroup {
  // For each row in order, the aggregate's arguments. They are canonical, and none is in error.
  std::vector<Row> rows;
  std::vector<DataType> types;
  std::vector<double> parameters;
  bool has_order = true;
};

// A cell, and how far from it a double may be. With no tolerance its bits must be equal.
struct ExpectedCell {
  Value value;
  int ulps = 0;
  double relative = 0;
};

using PlainAggregate = std::function<ExpectedCell(PlainGroup)>;
using PlainAggregates = std::map<std::string, PlainAggregate, std::less<>>;

// `aggregate` of the rows in which no argument is null, or null if there are none.
PlainAggregate OfValues(PlainAggregate aggregate);

PlainAggregates BuiltinPlainAggregates();

}  // namespace tickset::verify
