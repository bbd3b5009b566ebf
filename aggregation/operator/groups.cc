#include "tickset/aggregation/operator/groups.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/aggregation/operator/partial_states.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

Schema SchemaOf(const AggregatePlan& plan) {
  Schema schema;
  for (const Output& output : plan.outputs) schema.push_back(output.field);
  return schema;
}

absl::Status AddKey(const Schema& source, const std::string& name, GroupPlan& plan) {
  TICKSET_ASSIGN_OR_RETURN(const size_t column, FindColumn(source, name));
  const DataType& type = source[column].type;
  plan.key_columns.push_back(column);
  const StoredColumn* stored =
      plan.keys.emplace_back(std::make_unique<StoredColumn>(type, plan.layout, /*is_fixed=*/true))
          .get();
  plan.outputs.push_back({.field = {name, type, Field::Role::kKey},
                          .lanes = {plan.AddLane(Lane::Plain(column, type))},
                          .read = [stored](Records records, Moment, ColumnBuffer& out) {
                            stored->Read(records, out);
                          }});
  return absl::OkStatus();
}

absl::Status CheckArity(const AggregateSpec& call, const AggregateFunction& function) {
  if (std::cmp_less(call.columns.size(), function.min_columns) ||
      std::cmp_greater(call.columns.size(), function.max_columns)) {
    const bool is_range = function.min_columns != function.max_columns;
    return absl::InvalidArgumentError(absl::StrCat(
        call.function, " takes ", is_range ? absl::StrCat(function.min_columns, " to ") : "",
        function.max_columns, " column(s), not ", call.columns.size()));
  }
  if (std::cmp_not_equal(call.parameters.size(), function.parameters)) {
    return absl::InvalidArgumentError(absl::StrCat(call.function, " takes ", function.parameters,
                                                   " constant(s), not ", call.parameters.size()));
  }
  return absl::OkStatus();
}

absl::Status AddAggregate(const TableShape& source, const GroupBySpec& spec,
                          const AggregateSpec& call, GroupPlan& plan) {
  const auto function = spec.functions.find(call.function);
  if (function == spec.functions.end()) {
    return absl::NotFoundError(absl::StrCat("there is no function '", call.function, "'"));
  }
  TICKSET_RETURN_IF_ERROR(CheckArity(call, function->second));
  std::vector<size_t> columns;
  for (const std::string& name : call.columns) {
    TICKSET_ASSIGN_OR_RETURN(columns.emplace_back(), FindColumn(source.schema, name));
  }
  const size_t outputs = plan.outputs.size();
  AggregateBuilder builder(source, call, std::move(columns), plan);
  TICKSET_RETURN_IF_ERROR(function->second.define(builder));
  if (plan.outputs.size() != outputs + 1) {
    return absl::InvalidArgumentError(absl::StrCat(call.function, " must define one result"));
  }
  for (const size_t index : plan.outputs.back().accumulators) {
    if (!spec.mergeable || plan.accumulators[index].merge != nullptr) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(call.function, " has a state with no Save and Merge, so it is not mergeable"));
  }
  std::vector<size_t>& lanes = plan.outputs.back().lanes;
  for (size_t i = 0; i < source.schema.size(); ++i) {
    if (source.schema[i].role != Field::Role::kGuard) continue;
    lanes.insert(lanes.begin(), plan.AddLane(Lane::Plain(i, source.schema[i].type)));
  }
  return absl::OkStatus();
}

std::vector<StoredColumn*> KeysOf(const GroupPlan& plan) {
  std::vector<StoredColumn*> keys;
  keys.reserve(plan.keys.size());
  for (const auto& key : plan.keys) keys.push_back(key.get());
  return keys;
}

}  // namespace

absl::StatusOr<GroupPlan> GroupPlan::Make(const TableShape& source, const GroupBySpec& spec) {
  TICKSET_RETURN_IF_ERROR(CheckSchema(source.schema));
  if (source.order == TableShape::Order::kByColumn && source.order_column >= source.schema.size()) {
    return absl::InvalidArgumentError("the source's order column is not in its schema");
  }
  GroupPlan plan;
  plan.source_columns = source.schema.size();
  plan.layout = SlotTable::NewLayout();
  plan.accumulators.push_back(internal::MakeAccumulator<RowCount>({}, SlotTable::kWeight.offset));
  for (const std::string& key : spec.keys)
    TICKSET_RETURN_IF_ERROR(AddKey(source.schema, key, plan));
  for (const AggregateSpec& call : spec.aggregates) {
    if (const auto status = AddAggregate(source, spec, call, plan); !status.ok()) {
      return absl::Status(status.code(),
                          absl::StrCat("aggregate '", call.name, "': ", status.message()));
    }
  }
  TICKSET_RETURN_IF_ERROR(CheckSchema(SchemaOf(plan)));
  if (spec.mergeable) plan.fingerprint = StateFingerprint(source, spec);
  return plan;
}

Groups::Groups(GroupPlan made)
    : plan(std::move(made)),
      table(plan.layout),
      index(KeysOf(plan), table),
      shape{.schema = SchemaOf(plan), .order = TableShape::Order::kNone} {
  for (const Output& output : plan.outputs) {
    const ResultColumn& result = results.emplace_back(output, table, errors);
    current.push_back(&result.source(Moment::kCurrent));
    previous.push_back(&result.source(Moment::kPrevious));
  }
}

void Groups::Release() {
  if (!table.has_tick()) return;
  for (const Accumulator& accumulator : plan.accumulators) {
    if (accumulator.end_tick == nullptr) continue;
    table.ForEachChanged([&](const Places& places) {
      accumulator.end_tick(accumulator.offset, places.record_span());
    });
  }
  errors.EndTick();
  for (ResultColumn& result : results) result.EndTick();
  table.Release([&](const Places& dead) {
    index.Erase(dead);
    for (size_t i = 0; !errors.empty() && i < dead.size; ++i) errors.Forget(dead.slots[i]);
  });
}

std::string Groups::DescribeKeyOf(Slot slot) const {
  return DescribeKey(shape.schema, current, slot);
}

std::vector<MemoryUse> Groups::Memory() const {
  std::vector<MemoryUse> parts = {{"group records", table.RecordBytes()},
                                  {"key index", index.MemoryBytes()},
                                  {"tick tracking", table.TickBytes()}};
  if (!errors.empty()) parts.push_back({"causes of errors", errors.MemoryBytes()});
  const auto add_heap = [&](const std::string& part, size_t offset) {
    const size_t bytes = table.HeapBytes(offset);
    if (bytes == 0) return;
    const auto same = std::ranges::find(parts, part, &MemoryUse::part);
    (same == parts.end() ? parts.emplace_back(MemoryUse{part}) : *same).bytes += bytes;
  };
  for (const auto& key : plan.keys) add_heap("long keys", key->offset());
  for (const Accumulator& accumulator : plan.accumulators) {
    add_heap("state of " + accumulator.users, accumulator.offset);
  }
  return parts;
}

}  // namespace tickset
