#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/aggregation/counters.h"
#include "tickset/aggregation/executor.h"
#include "tickset/aggregation/function_table.h"
#include "tickset/aggregation/memory_limit.h"
#include "tickset/aggregation/ticking_table.h"

namespace spdlog {
class logger;
}

namespace tickset {

struct AggregateSpec {
  std::string name;      // Of the result column.
  std::string function;  // In the FunctionTable.
  std::vector<std::string> columns;
  std::vector<double> parameters;  // Such as the p of a quantile.
};

struct GroupBySpec {
  std::vector<std::string> keys;
  std::vector<AggregateSpec> aggregates;
  FunctionTable functions = BuiltinFunctions();

  // A group stays in the result after its last row has left.
  bool keep_empty_groups = false;
  // Key columns of groups that are in the result from the start, and stay even while empty.
  std::optional<Batch> initial_groups;

  // Gets a debug line for each tick, and a warning for each that takes longer than `slow_tick`.
  std::shared_ptr<spdlog::logger> logger;
  std::optional<std::chrono::nanoseconds> slow_tick;

  // With more than one thread, source columns and aggregates' lanes are called from several at
  // once. The result has the same bits, and small ticks stay on the caller's thread.
  Executor executor;

  // A tick that passes it ends in ResourceExhausted, naming the largest part. With a limit, all
  // ticks stay on the caller's thread.
  std::shared_ptr<MemoryLimit> memory_limit;

  // Allows ExportStates and MergeStates. The source's row order is then ignored, so first, last and
  // list need a column to order by, and ties go by value.
  bool mergeable = false;
};

// An incremental GROUP BY. As a table it is the result: the key columns, then the aggregates.
// A group's row key is its slot, fixed while it lives. The result never shifts and has no order.
//
// A tick costs in proportion to its rows. One that fails has changed nothing but to release the
// tick before it, unless health() says otherwise. Nothing that a call is given is kept after it
// returns. Calls that are not const need the object to themselves.
class GroupBy final : public TickingTable {
 public:
  static constexpr char kStateColumn[] = "$state";

  static absl::StatusOr<std::unique_ptr<GroupBy>> Make(TableShape source, GroupBySpec spec);
  ~GroupBy() override;

  // One tick of a host that owns its rows. `previous` is read only for removed, modified and
  // shifted rows, and may be empty where there are none. Its cells are trusted, except that taking
  // from a group what it does not hold is FailedPrecondition.
  absl::Status Apply(const Update& update, Columns current, Columns previous);
  absl::Status Apply(const TickingTable& source);

  // The same, for a source that is known to keep to the update model and never shifts, such as a
  // table of a Graph. It spares the copy of the source's row keys, and the checks against it.
  absl::Status ApplyUnchecked(const TickingTable& source);

  // One tick of a host that has no row keys, whose shape must not be ordered by them.
  // Either batch may be Batch(). One object takes only one of these three kinds of tick.
  absl::Status ApplySigned(const Batch& added, const Batch& retracted);

  // One tick that forgets the source and loads `rows`, for a host that has fallen out of step.
  // Its update is as minimal as any other. O(groups + rows).
  absl::Status Reload(const RowSet& rows, Columns current);

  // A row for each group: its keys, then its partial state as a BLOB. Fails if a key is in error.
  absl::StatusOr<Batch> ExportStates() const;
  // The columns of that batch.
  Schema StateSchema() const;
  // One tick that takes in the rows behind such states, as if its own source had added them. They
  // must come from a group-by of the same keys and aggregates, over a source of the same kind.
  absl::Status MergeStates(const Batch& states);

  // The row of the group with these key cells, or NotFound. O(1).
  absl::StatusOr<RowKey> Find(const Row& key) const;

  const TableShape& shape() const override;
  const RowSet& rows() const override;
  const Update& update() const override;
  Columns columns(Moment moment) const override;
  void ReleaseTick() override;

  const TickCounters& counters() const;
  // Turns on phase times and hot keys, from the next tick. A slow_tick turns them on too.
  void set_profiling(bool on);
  // The groups that most rows of the last tick went to, until it is released. O(its rows).
  std::vector<HotKey> HottestKeys(size_t count) const;
  // O(groups) where an aggregate keeps values on the heap.
  std::vector<MemoryUse> Memory() const;

 private:
  class Impl;
  explicit GroupBy(std::unique_ptr<Impl> impl);
  void ForgetRows() override;

  std::unique_ptr<Impl> impl_;
};

}  // namespace tickset
