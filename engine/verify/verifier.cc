#include "tickset/engine/verify/verifier.h"

#include <algorithm>
#include <utility>

#include "tickset/aggregation/status_macros.h"

namespace tickset::verify {
namespace {

absl::Status AddColumn(const ComputedColumn& column, const Schema& schema, absl::Span<Row> rows) {
  Schema input_schema;
  std::vector<Row> inputs(rows.size());
  std::vector<Value> input_errors(rows.size());
  for (const std::string& name : column.inputs) {
    TICKSET_ASSIGN_OR_RETURN(const size_t position, FindColumn(schema, name));
    input_schema.push_back(schema[position]);
    for (size_t i = 0; i < rows.size(); ++i) {
      const Value& cell = rows[i][position];
      if (IsError(cell)) input_errors[i] = cell;
      inputs[i].push_back(IsError(cell) ? Value() : cell);
    }
  }
  TICKSET_ASSIGN_OR_RETURN(const Batch batch, Batch::FromRows(input_schema, inputs));
  ColumnBuffer out(column.field.type);
  TICKSET_RETURN_IF_ERROR(column.compute(batch, out));
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].push_back(IsError(input_errors[i]) ? input_errors[i]
                                               : ReadValue(column.field.type, out.view(), i));
  }
  return absl::OkStatus();
}

bool FailsGuard(const Row& row) {
  return IsNull(row.back()) || (!IsError(row.back()) && std::get<Int128>(row.back()) == 0);
}

absl::Status RunSteps(const RowSteps& steps, Schema& schema, std::vector<Row>& rows) {
  for (const ComputedColumn& step : steps) {
    for (size_t first = 0; first < rows.size(); first += kChunkRows) {
      TICKSET_RETURN_IF_ERROR(
          AddColumn(step, schema, absl::MakeSpan(rows).subspan(first, kChunkRows)));
    }
    schema.push_back(step.field);
    if (step.field.role == Field::Role::kGuard) std::erase_if(rows, FailsGuard);
  }
  return absl::OkStatus();
}

Row KeyOf(const Row& row, size_t key_count) {
  return {row.begin(), row.begin() + static_cast<ptrdiff_t>(key_count)};
}

}  // namespace

Verifier::Verifier(Pipeline pipeline)
    : pipeline_(std::move(pipeline)), live_rows_(pipeline_.line_schema, pipeline_.source) {}

void Verifier::Apply(const Lines& lines) {
  live_rows_.Apply(lines);
  lines_until_due_ -= static_cast<int64_t>(lines.cells.size());
}

absl::Status Verifier::Check(const TickingTable& group_by, const TickingTable& result) {
  const size_t key_count = pipeline_.group_by.keys.size();
  std::vector<Row> groups = ReadRows(group_by, group_by.rows());
  lines_until_due_ = static_cast<int64_t>(std::max(live_rows_.size(), groups.size()));

  TableShape shape{pipeline_.line_schema};
  std::vector<Row> rows = live_rows_.ToRows();
  TICKSET_RETURN_IF_ERROR(RunSteps(pipeline_.before_grouping, shape.schema, rows));
  // Which empty groups are kept is a matter of history, so only their cells are checked.
  std::vector<Row> kept_keys;
  if (pipeline_.group_by.keep_empty_groups) {
    for (const Row& group : groups) kept_keys.push_back(KeyOf(group, key_count));
  }
  TICKSET_ASSIGN_OR_RETURN(ExpectedGroups expected, Recompute(shape, pipeline_.group_by, rows,
                                                              kept_keys, pipeline_.aggregates));
  TICKSET_RETURN_IF_ERROR(Compare(group_by.schema(), key_count, expected, groups));
  if (pipeline_.after_grouping.empty()) return absl::OkStatus();

  // The later steps start from the cells just checked, so that no tolerance has to be carried.
  Schema schema = group_by.schema();
  TICKSET_RETURN_IF_ERROR(RunSteps(pipeline_.after_grouping, schema, groups));
  expected.clear();
  for (const Row& group : groups) {
    std::vector<ExpectedCell>& cells = expected[KeyOf(group, key_count)];
    for (size_t i = key_count; i < group.size(); ++i) cells.push_back({group[i]});
  }
  return Compare(schema, key_count, expected, ReadRows(result, result.rows()));
}

}  // namespace tickset::verify
