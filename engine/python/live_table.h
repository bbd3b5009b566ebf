// What the Python classes wrap. Nothing here touches Python, so it runs without the GIL.
// A table and its views are for one thread at a time.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tickset/engine/io/op_names.h"
#include "tickset/engine/query/source_planner.h"
#include "tickset/engine/query/view_planner.h"

namespace tickset::python {

// Copies, each sorted by key.
struct ViewChanges {
  Batch added;
  Batch modified;
  Batch previous;  // The modified rows as they were.
  Batch removed;
};

// The shown columns of a grouped result. Reading a cell in error fails.
class View {
 public:
  explicit View(query::PlannedView planned);

  const Schema& schema() const { return schema_; }
  size_t key_count() const { return planned_.key_count; }
  const TickingTable& result() const { return *planned_.result; }
  GroupBy& group_by() const { return *planned_.group_by; }

  absl::StatusOr<Batch> SortedRows(size_t limit) const;
  absl::StatusOr<ViewChanges> Changes() const;
  // One row or none.
  absl::StatusOr<Batch> Find(const Row& key) const;

 private:
  query::PlannedView planned_;
  Schema schema_;
};

// A source, and the views over it and over each other.
class LiveTable {
 public:
  static absl::StatusOr<std::unique_ptr<LiveTable>> Make(const Schema& schema,
                                                         const SourceText& text,
                                                         std::optional<uint64_t> memory_limit);

  const Schema& schema() const { return schema_; }
  const SourceTable& source() const { return *source_; }

  // Over the source, or else over `parent`. The view lasts as long as the table.
  absl::StatusOr<View*> AddView(const View* parent, const ViewText& text, bool mergeable);

  absl::StatusOr<LineOp> FindOp(std::string_view word) const;
  // Whether a line with this op must have that column.
  bool Needs(LineOp op, size_t column) const { return op == LineOp::kPut || finds_row_[column]; }

  // The table's columns, found by name in `batch`. Each line has the op in `op_column`, or else
  // `op`.
  absl::StatusOr<Lines> ToLines(const Batch& batch, LineOp op,
                                const std::optional<std::string>& op_column) const;

  // After a failure nothing has changed.
  absl::Status Tick(std::vector<Lines> lines);
  // One tick that merges all of `batches`, whose columns are found by name.
  absl::Status MergeStates(const View& view, absl::Span<const Batch> batches);

 private:
  LiveTable(Schema schema, query::PlannedSource planned, io::OpNames op_names);

  absl::StatusOr<std::vector<LineOp>> ReadOps(const Batch& batch, const std::string& column) const;

  Schema schema_;
  query::PlannedSource planned_;
  io::OpNames op_names_;
  std::vector<bool> finds_row_;  // For each column, whether a delete reads it.
  Graph graph_;
  SourceTable* source_ = nullptr;
  std::deque<View> views_;
};

}  // namespace tickset::python
