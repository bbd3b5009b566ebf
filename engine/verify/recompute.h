// A GROUP BY from scratch, as plain as it can be, and the comparison of a result with it.
#pragma once

#include <map>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/aggregation/group_by.h"
#include "tickset/engine/verify/plain_aggregates.h"
#include "tickset/engine/verify/value_order.h"

namespace tickset::verify {

// From the key cells of each group to its aggregates.
using ExpectedGroups = std::map<Row, std::vector<ExpectedCell>, ValueLess>;

// The result of `spec`, which GroupBy::Make must accept, over `rows` of `shape` in their order.
// The groups of `kept_keys` and of the spec's initial groups are there even if empty: the caller
// says which ones keep_empty_groups has kept. Unimplemented for a function not in `aggregates`.
absl::StatusOr<ExpectedGroups> Recompute(
    const TableShape& shape, const GroupBySpec& spec, absl::Span<const Row> rows,
    absl::Span<const Row> kept_keys = {},
    const PlainAggregates& aggregates = BuiltinPlainAggregates());

// Cells in error match whatever their causes.
bool Matches(const ExpectedCell& expected, const Value& actual);

// DataLoss, naming the first group and column that differ, unless `actual` has the expected groups
// in some order. `schema` is that of `actual`, whose first `key_count` columns are the keys.
absl::Status Compare(const Schema& schema, size_t key_count, const ExpectedGroups& expected,
                     absl::Span<const Row> actual);

// The cells of `rows` in key order. Unlike Snapshot, it gives cells in error as they are.
std::vector<Row> ReadRows(const TickingTable& table, const RowSet& rows,
                          Moment moment = Moment::kCurrent);

}  // namespace tickset::verify
