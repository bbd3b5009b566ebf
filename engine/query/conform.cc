#include "tickset/engine/query/conform.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/logic.h"
#include "tickset/engine/query/names.h"
#include "tickset/engine/query/times.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

absl::StatusOr<Expression> CastExactly(const Field& given, const DataType& type) {
  const DataType& from = given.type;
  const Expression value = Input(given);
  if (from.is_bytes() && type.is_bytes()) return Cast(value, type);
  const bool are_like_times =
      IsTime(from) && IsTime(type) && from.zone.empty() == type.zone.empty();
  if (!are_like_times && !(from.is_numeric() && type.is_numeric())) {
    return absl::InvalidArgumentError(absl::StrCat("column ", Quote(given.name), " is ",
                                                   from.ToString(), ", not ", type.ToString()));
  }
  TICKSET_ASSIGN_OR_RETURN(const Expression cast, Cast(value, type));
  TICKSET_ASSIGN_OR_RETURN(const Expression back, Cast(cast, from));
  const Expression failure = MapRows(type, {value}, [](const Row&) {
    return absl::InvalidArgumentError("the value would change");
  });
  return Choose(IsSame(back, value), cast, failure);
}

bool HasOnlyNulls(const ColumnSource& column, size_t size) {
  ColumnBuffer scratch;
  for (RowKey row = 0; row < size; ++row) {
    if (column.Read({row}, scratch).state(0) != CellState::kNull) return false;
  }
  return true;
}

}  // namespace

std::shared_ptr<const ColumnSource> NullColumn(const DataType& type) {
  return std::make_shared<CallbackColumn>(type, [](RowKeys rows, ColumnBuffer& out) {
    while (out.size() < rows.size()) out.AppendNull();
  });
}

std::shared_ptr<const ColumnSource> ShareColumn(const Batch& batch, size_t position) {
  return {std::make_shared<const Batch>(batch), batch.columns()[position]};
}

absl::StatusOr<std::shared_ptr<const ColumnSource>> ComputeColumn(const ComputedColumn& column,
                                                                  const Batch& batch) {
  Schema schema;
  Batch::SharedColumns columns;
  for (const std::string& name : column.inputs) {
    TICKSET_ASSIGN_OR_RETURN(const size_t position, FindColumn(batch.schema(), name));
    schema.push_back(batch.schema()[position]);
    columns.push_back(ShareColumn(batch, position));
  }
  TICKSET_ASSIGN_OR_RETURN(const Batch inputs, Batch::FromColumns(schema, columns, batch.size()));
  std::vector<ColumnBuffer> cells;
  TICKSET_RETURN_IF_ERROR(column.compute(inputs, cells.emplace_back(column.field.type)));
  TICKSET_ASSIGN_OR_RETURN(const Batch computed,
                           Batch::FromBuffers({column.field}, std::move(cells), batch.size()));
  if (const absl::Status status = CheckForErrors(computed); !status.ok()) {
    return absl::InvalidArgumentError(status.message());
  }
  return ShareColumn(computed, 0);
}

absl::StatusOr<std::shared_ptr<const ColumnSource>> ConformColumn(const Batch& batch,
                                                                  const Field& field) {
  TICKSET_ASSIGN_OR_RETURN(const size_t position,
                           MatchName(ColumnNames(batch.schema()), field.name));
  const Field& given = batch.schema()[position];
  if (given.type == field.type) return ShareColumn(batch, position);
  if (HasOnlyNulls(*batch.columns()[position], batch.size())) return NullColumn(field.type);
  TICKSET_ASSIGN_OR_RETURN(const Expression cast, CastExactly(given, field.type));
  return ComputeColumn(ToColumn(cast, field, "a conversion to " + field.type.ToString()), batch);
}

}  // namespace tickset::query
