#include "tickset/engine/python/live_table.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/result_rows.h"
#include "tickset/engine/query/conform.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::python {
namespace {

using Positions = std::vector<uint32_t>;

// The positions from `first` on.
Positions Rest(const io::ResultRows& rows, size_t first) {
  Positions positions(rows.size() - first);
  std::iota(positions.begin(), positions.end(), first);
  return positions;
}

absl::StatusOr<Batch> CopySorted(io::ResultRows& rows, size_t key_count, Positions positions,
                                 size_t limit = SIZE_MAX) {
  std::vector<io::SortColumn> keys(key_count);
  for (size_t i = 0; i < key_count; ++i) keys[i].position = i;
  rows.Sort(keys, positions, limit);
  std::vector<ColumnBuffer> columns;
  for (const Field& field : rows.schema()) {
    ColumnBuffer borrowed(field.type);
    if (!positions.empty()) {
      Gather(
          field.type, rows.views()[columns.size()], positions.size(),
          [&](size_t i) { return positions[i]; }, borrowed);
    }
    columns.emplace_back(field.type).Append(borrowed.view());
  }
  return Batch::FromBuffers(rows.schema(), std::move(columns), positions.size());
}

}  // namespace

View::View(query::PlannedView planned) : planned_(std::move(planned)) {
  for (const size_t column : planned_.visible_columns) schema_.push_back(result().schema()[column]);
}

absl::StatusOr<Batch> View::SortedRows(size_t limit) const {
  io::ResultRows rows(result(), planned_.visible_columns);
  TICKSET_RETURN_IF_ERROR(rows.Append(result().rows()));
  return CopySorted(rows, key_count(), Rest(rows, 0), limit);
}

absl::StatusOr<ViewChanges> View::Changes() const {
  const Update& update = result().update();
  io::ResultRows rows(result(), planned_.visible_columns);
  ViewChanges changes;

  // A row is also modified when only a helper column is, which is no change to its reader.
  TICKSET_RETURN_IF_ERROR(rows.Append(update.modified));
  TICKSET_RETURN_IF_ERROR(rows.Append(update.modified, Moment::kPrevious));
  Positions now;
  Positions before;
  for (uint32_t i = 0, count = update.modified.size(); i < count; ++i) {
    if (rows.AreEqual(i, count + i)) continue;
    now.push_back(i);
    before.push_back(count + i);
  }
  TICKSET_ASSIGN_OR_RETURN(changes.modified, CopySorted(rows, key_count(), now));
  TICKSET_ASSIGN_OR_RETURN(changes.previous, CopySorted(rows, key_count(), before));

  rows.Clear();
  TICKSET_RETURN_IF_ERROR(rows.Append(update.added));
  TICKSET_ASSIGN_OR_RETURN(changes.added, CopySorted(rows, key_count(), Rest(rows, 0)));
  rows.Clear();
  TICKSET_RETURN_IF_ERROR(rows.Append(update.removed, Moment::kPrevious));
  TICKSET_ASSIGN_OR_RETURN(changes.removed, CopySorted(rows, key_count(), Rest(rows, 0)));
  return changes;
}

absl::StatusOr<Batch> View::Find(const Row& key) const {
  const absl::StatusOr<RowKey> row = group_by().Find(key);
  if (!row.ok() && !absl::IsNotFound(row.status())) return row.status();
  const RowSet found = row.ok() ? result().rows().SliceByKey(*row, *row) : RowSet();
  return Snapshot(result(), found, Moment::kCurrent, planned_.visible_columns);
}

LiveTable::LiveTable(Schema schema, query::PlannedSource planned, io::OpNames op_names)
    : schema_(std::move(schema)), planned_(std::move(planned)), op_names_(std::move(op_names)) {
  const auto* keyed = std::get_if<KeyedSource>(&planned_.kind);
  for (const Field& field : schema_) {
    finds_row_.push_back(keyed == nullptr || std::ranges::count(keyed->id, field.name) > 0);
  }
}

absl::StatusOr<std::unique_ptr<LiveTable>> LiveTable::Make(const Schema& schema,
                                                           const SourceText& text,
                                                           std::optional<uint64_t> memory_limit) {
  TICKSET_ASSIGN_OR_RETURN(const query::ParsedSource source, query::ParseSource(text));
  TICKSET_ASSIGN_OR_RETURN(const query::PlannedSource planned, PlanSource(source, schema, {}));
  TICKSET_ASSIGN_OR_RETURN(io::OpNames op_names, io::OpNames::Make({}, !source.id.empty()));
  std::unique_ptr<LiveTable> table(new LiveTable(schema, planned, std::move(op_names)));
  if (memory_limit) table->graph_ = Graph(std::make_shared<MemoryLimit>(*memory_limit));
  TICKSET_ASSIGN_OR_RETURN(table->source_, table->graph_.AddSource(planned.schema, planned.kind));
  return table;
}

absl::StatusOr<View*> LiveTable::AddView(const View* parent, const ViewText& text, bool mergeable) {
  TICKSET_ASSIGN_OR_RETURN(const query::ParsedView view, query::ParseView(text));
  const Schema& columns = parent == nullptr ? schema_ : parent->schema();

  const PlanOptions options = {.mergeable = mergeable};
  // A graph cannot drop the tables of a half-made view, so mistakes are found in another.
  Graph trial;
  TICKSET_ASSIGN_OR_RETURN(const SourceTable* stand_in, trial.AddSource(columns, AppendSource{}));
  TICKSET_RETURN_IF_ERROR(query::AddView(trial, *stand_in, columns, view, options).status());

  const TickingTable& table = parent == nullptr ? *source_ : parent->result();
  TICKSET_ASSIGN_OR_RETURN(query::PlannedView planned,
                           query::AddView(graph_, table, columns, view, options));
  return &views_.emplace_back(std::move(planned));
}

absl::StatusOr<LineOp> LiveTable::FindOp(std::string_view word) const {
  if (const std::optional<LineOp> op = op_names_.Find(word)) return *op;
  return absl::InvalidArgumentError(absl::StrCat(
      query::Quote(word), " is not an op of this table, such as insert, delete or, by id, update"));
}

absl::StatusOr<std::vector<LineOp>> LiveTable::ReadOps(const Batch& batch,
                                                       const std::string& column) const {
  TICKSET_ASSIGN_OR_RETURN(const auto words,
                           query::ConformColumn(batch, {column, TypeId::kString}));
  ColumnBuffer buffer(TypeId::kString);
  CopyCells(*words, RowSet::Flat(batch.size()), buffer);
  const ColumnView cells = buffer.view();
  std::vector<LineOp> ops(cells.size);
  for (size_t i = 0; i < cells.size; ++i) {
    TICKSET_ASSIGN_OR_RETURN(ops[i], FindOp(cells.as<std::string_view>()[i]));
  }
  return ops;
}

absl::StatusOr<Lines> LiveTable::ToLines(const Batch& batch, LineOp op,
                                         const std::optional<std::string>& op_column) const {
  Lines lines;
  if (op_column) {
    TICKSET_ASSIGN_OR_RETURN(lines.ops, ReadOps(batch, *op_column));
  } else if (op != LineOp::kPut) {
    lines.ops.assign(batch.size(), op);
  }
  Batch::SharedColumns columns;
  for (const Field& field : schema_) {
    const bool is_needed = Needs(op, columns.size());
    TICKSET_ASSIGN_OR_RETURN(columns.emplace_back(), is_needed ? query::ConformColumn(batch, field)
                                                               : query::NullColumn(field.type));
  }
  TICKSET_ASSIGN_OR_RETURN(lines.cells,
                           Batch::FromColumns(schema_, std::move(columns), batch.size()));
  return lines;
}

absl::Status LiveTable::Tick(std::vector<Lines> lines) {
  for (Lines& part : lines) TICKSET_RETURN_IF_ERROR(planned_.Complete(part));
  for (Lines& part : lines) TICKSET_RETURN_IF_ERROR(source_->Stage(std::move(part)));
  return graph_.Tick();
}

absl::Status LiveTable::MergeStates(const View& view, absl::Span<const Batch> batches) {
  const Schema schema = view.group_by().StateSchema();
  std::vector<ColumnBuffer> columns;
  for (const Field& field : schema) {
    ColumnBuffer& cells = columns.emplace_back(field.type);
    for (const Batch& batch : batches) {
      TICKSET_ASSIGN_OR_RETURN(const auto column, query::ConformColumn(batch, field));
      CopyCells(*column, RowSet::Flat(batch.size()), cells);
    }
  }
  const size_t size = columns.back().size();
  TICKSET_ASSIGN_OR_RETURN(const Batch states,
                           Batch::FromBuffers(schema, std::move(columns), size));
  return graph_.MergeStates(view.group_by(), states);
}

}  // namespace tickset::python
