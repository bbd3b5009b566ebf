#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tickset/aggregation/group_by.h"
#include "tickset/engine/source_table.h"

namespace tickset {

// A column that is computed whenever it is read, a chunk of rows at a time.
struct ComputedColumn {
  Field field;
  std::vector<std::string> inputs;
  // Appends one cell to `out` for each row, which must depend on that row's inputs alone. A cell
  // that cannot be computed is an AppendError; if a call fails, its rows are tried one by one. A
  // row with an input in error shows it as null here, and takes that error whatever is appended.
  // The inputs are valid only during the call, so bytes taken from them must be copied, as Append
  // does.
  std::function<absl::Status(const Batch& inputs, ColumnBuffer& out)> compute;
};

// Sources and the views over them, which tick together. The graph owns them all, and the pointers
// that it returns last as long as it does. Calls that are not const need the graph to themselves.
//
// A view starts with its parent's current rows. So one over an append-only table must be added
// before that table's first row, or it is FailedPrecondition.
class Graph {
 public:
  using Listener = std::function<absl::Status(const TickingTable&)>;

  // All of its sources and group-bys count towards `memory_limit`.
  explicit Graph(std::shared_ptr<MemoryLimit> memory_limit = nullptr);
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  ~Graph();

  absl::StatusOr<SourceTable*> AddSource(const Schema& schema, const SourceKind& kind);

  // The parent's columns, and then one more.
  absl::StatusOr<const TickingTable*> AddComputed(const TickingTable& parent,
                                                  ComputedColumn column);

  // The rows in which the bool column `condition` is true or in error. It becomes a guard.
  absl::StatusOr<const TickingTable*> AddFilter(const TickingTable& parent,
                                                std::string_view condition);

  absl::StatusOr<GroupBy*> AddGroupBy(const TickingTable& parent, GroupBySpec spec);

  // `listener` is called after each tick that changes `table`, once every table has ticked.
  absl::Status Listen(const TickingTable& table, Listener listener);

  // Applies the staged lines of every source and brings every view up to date. Then calls every
  // listener, and returns the first of their failures. If memory runs out, or a computed column
  // breaks its contract, this and all later calls return why, as does each table's health().
  absl::Status Tick();

  // A tick in which `view` merges partial states, and the views over it follow. Sources keep what
  // they have staged. If the states are refused, it has only released the last tick.
  absl::Status MergeStates(GroupBy& view, const Batch& states);

  // Frees what only the last tick's updates need. The next tick does it otherwise.
  void ReleaseTick();

  // How long the last tick spent in `table`, which includes the computed columns that it read.
  std::chrono::nanoseconds TimeIn(const TickingTable& table) const;

 private:
  struct Node;

  absl::Status CheckIdle() const;
  absl::Status Change(absl::FunctionRef<absl::Status()> change);
  void Break(const absl::Status& reason);
  absl::Status Propagate(size_t first_node, bool with_sources);
  absl::StatusOr<Node*> FindNode(const TickingTable& table);
  absl::Status CheckParent(const TickingTable& parent);
  template <typename Table, typename TickFunction>
  Table* Adopt(std::unique_ptr<Table> table, TickFunction tick);
  template <typename Table>
  Table* Adopt(std::unique_ptr<Table> table);

  std::vector<Node> nodes_;  // Parents come before their views.
  std::shared_ptr<MemoryLimit> memory_limit_;
  absl::Status failure_;
  bool ticking_ = false;
};

}  // namespace tickset
