#include "tickset/engine/verify/recompute.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"

namespace tickset::verify {
namespace {

using Members = std::vector<const Row*>;

absl::StatusOr<std::vector<size_t>> Positions(const Schema& schema,
                                              const std::vector<std::string>& names) {
  std::vector<size_t> positions;
  for (const std::string& name : names) {
    TICKSET_ASSIGN_OR_RETURN(positions.emplace_back(), FindColumn(schema, name));
  }
  return positions;
}

Row Pick(const Row& row, const std::vector<size_t>& positions) {
  Row picked;
  picked.reserve(positions.size());
  for (const size_t position : positions) picked.push_back(Canonical(row[position]));
  return picked;
}

ExpectedCell Aggregate(const TableShape& shape, const AggregateSpec& spec,
                       const std::vector<size_t>& arguments, const Members& members,
                       const PlainAggregate& aggregate) {
  PlainGroup group{.parameters = spec.parameters,
                   .has_order = shape.order != TableShape::Order::kNone};
  for (const size_t argument : arguments) group.types.push_back(shape.schema[argument].type);
  for (const Row* row : members) {
    for (size_t column = 0; column < shape.schema.size(); ++column) {
      const bool matters = shape.schema[column].role == Field::Role::kGuard ||
                           std::count(arguments.begin(), arguments.end(), column) > 0;
      if (matters && IsError((*row)[column])) return {(*row)[column]};
    }
    group.rows.push_back(Pick(*row, arguments));
  }
  return aggregate(std::move(group));
}

bool IsNear(const ExpectedCell& expected, double actual) {
  const double wanted = std::get<double>(expected.value);
  if (std::bit_cast<uint64_t>(wanted) == std::bit_cast<uint64_t>(actual)) return true;
  if (expected.ulps == 0 && expected.relative == 0) return false;
  double low = wanted;
  double high = wanted;
  for (int i = 0; i < expected.ulps; ++i) {
    low = std::nextafter(low, -HUGE_VAL);
    high = std::nextafter(high, HUGE_VAL);
  }
  const double slack = std::isfinite(wanted) ? std::abs(wanted) * expected.relative : 0;
  return low - slack <= actual && actual <= high + slack;
}

absl::Status Difference(const Schema& schema, const Row& key, const std::string& what) {
  std::string message = "the result differs from a recompute: ";
  absl::StrAppend(&message, key.empty() ? "the only group" : "group ");
  for (size_t i = 0; i < key.size(); ++i) {
    absl::StrAppend(&message, i == 0 ? "" : ", ", schema[i].name, "=",
                    DescribeValue(schema[i].type, key[i]));
  }
  return absl::DataLossError(absl::StrCat(message, " ", what));
}

}  // namespace

absl::StatusOr<ExpectedGroups> Recompute(const TableShape& shape, const GroupBySpec& spec,
                                         absl::Span<const Row> rows,
                                         absl::Span<const Row> kept_keys,
                                         const PlainAggregates& aggregates) {
  TICKSET_ASSIGN_OR_RETURN(const std::vector<size_t> keys, Positions(shape.schema, spec.keys));
  std::map<Row, Members, ValueLess> groups;
  for (const Row& row : rows) groups[Pick(row, keys)].push_back(&row);
  for (const Row& key : kept_keys) groups.try_emplace(key);
  if (keys.empty()) groups.try_emplace(Row());
  if (spec.initial_groups) {
    TICKSET_ASSIGN_OR_RETURN(const std::vector<size_t> initial_keys,
                             Positions(spec.initial_groups->schema(), spec.keys));
    for (const Row& row : spec.initial_groups->ToRows()) {
      groups.try_emplace(Pick(row, initial_keys));
    }
  }

  ExpectedGroups expected;
  for (const auto& [key, members] : groups) expected.try_emplace(expected.end(), key);
  for (const AggregateSpec& aggregate : spec.aggregates) {
    const auto plain = aggregates.find(aggregate.function);
    if (plain == aggregates.end()) {
      return absl::UnimplementedError(absl::StrCat("cannot recompute ", aggregate.function));
    }
    TICKSET_ASSIGN_OR_RETURN(const std::vector<size_t> arguments,
                             Positions(shape.schema, aggregate.columns));
    auto cells = expected.begin();
    for (const auto& [key, members] : groups) {
      (cells++)->second.push_back(Aggregate(shape, aggregate, arguments, members, plain->second));
    }
  }
  return expected;
}

bool Matches(const ExpectedCell& expected, const Value& actual) {
  if (expected.value.index() != actual.index()) return false;
  if (const auto* number = std::get_if<double>(&actual)) return IsNear(expected, *number);
  if (const auto* elements = std::get_if<Row>(&actual)) {
    const Row& wanted = std::get<Row>(expected.value);
    return std::equal(wanted.begin(), wanted.end(), elements->begin(), elements->end(),
                      [](const Value& a, const Value& b) { return Matches({a}, b); });
  }
  return !ValueLess()(expected.value, actual) && !ValueLess()(actual, expected.value);
}

absl::Status Compare(const Schema& schema, size_t key_count, const ExpectedGroups& expected,
                     absl::Span<const Row> actual) {
  std::set<Row, ValueLess> seen;
  for (const Row& row : actual) {
    const Row key(row.begin(), row.begin() + static_cast<ptrdiff_t>(key_count));
    const auto group = expected.find(key);
    if (group == expected.end()) return Difference(schema, key, "should not be there");
    if (!seen.insert(key).second) return Difference(schema, key, "is there twice");
    for (size_t i = 0; i < row.size(); ++i) {
      const ExpectedCell wanted =
          i < key_count ? ExpectedCell{Canonical(group->first[i])} : group->second[i - key_count];
      if (Matches(wanted, row[i])) continue;
      const auto& [name, type, role] = schema[i];
      return Difference(schema, key,
                        absl::StrCat("has ", name, " = ", DescribeValue(type, row[i]),
                                     " instead of ", DescribeValue(type, wanted.value)));
    }
  }
  for (const auto& [key, cells] : expected) {
    if (!seen.contains(key)) return Difference(schema, key, "is missing");
  }
  return absl::OkStatus();
}

std::vector<Row> ReadRows(const TickingTable& table, const RowSet& rows, Moment moment) {
  std::vector<Row> result(rows.size());
  for (const ColumnSource* column : table.columns(moment)) {
    ColumnBuffer buffer(column->type());
    CopyCells(*column, rows, buffer);
    const ColumnView cells = buffer.view();
    for (size_t i = 0; i < cells.size; ++i) {
      result[i].push_back(ReadValue(column->type(), cells, i));
    }
  }
  return result;
}

}  // namespace tickset::verify
