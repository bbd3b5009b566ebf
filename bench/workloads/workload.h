// What a benchmark feeds a group-by: a table, a query over it, and how the table changes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tickset/aggregation/group_by.h"

namespace tickset::bench {

// How a group's number is written as key cells.
enum class KeyShape : uint8_t {
  kDense32,       // The number itself, as an int32.
  kDense64,       // The same as an int64.
  kScattered,     // An int64 from the whole range.
  kHighBits,      // An int64 whose low 32 bits are zero.
  kMostlyNull,    // Scattered, but null for nine groups in ten.
  kText,          // A string of 4 to 40 bytes.
  kLongText,      // A string of 100 bytes.
  kCommonPrefix,  // The same, with only the last few bytes differing.
  kBook,          // A symbol, a side and a price.
};

// Which group a new row joins.
enum class Spread : uint8_t {
  kUniform,
  kZipf,
  kSorted,   // Groups fill one after another, and none returns.
  kSliding,  // The same, but shuffled over about a tick's worth of groups.
};

enum class ValueShape : uint8_t {
  kTwoDecimals,  // From 0.01 to 1000.00.
  kMostlyNull,   // The same, but null in nine rows of ten.
  kWideRange,    // Of either sign, from 1e-300 to 1e300.
};

// What a tick does. Rows to modify or remove are picked at random, except in a window.
enum class Traffic : uint8_t {
  kAppend,  // Adds, to a source that promises never to remove.
  kGrow,    // Adds, with no such promise.
  kModifyValues,
  kModifyKeys,
  kWindow,  // Half adds, and half removes of the oldest rows.
  kMixed,   // Adds, removes and modifies of the values, equally likely.
};

struct Workload {
  std::string name;
  uint64_t rows = 0;  // In the initial load.
  uint64_t groups = 0;
  KeyShape key = KeyShape::kScattered;
  Spread spread = Spread::kUniform;
  ValueShape value = ValueShape::kTwoDecimals;
  // Over `value` (double), `quantity` (int64) and `flag` (bool). The table has those that are used.
  std::vector<AggregateSpec> aggregates;
  Traffic traffic = Traffic::kMixed;
  uint64_t tick_changes = 0;
  uint64_t ticks = 0;         // After the load.
  uint64_t warmup_ticks = 0;  // The first of those, which are not timed.
  // The ordinary workload that this one's speed is compared with, if any.
  std::string neighbour;
};

}  // namespace tickset::bench
