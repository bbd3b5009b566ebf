// The update model: what a table looks like to the operators downstream of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/aggregation/column/batch.h"
#include "tickset/rowset/row_set.h"
#include "tickset/rowset/shift_list.h"

namespace tickset {

// What one tick did to a table, in the order that it applies.
struct Update {
  bool empty() const {
    return removed.empty() && shifts.empty() && added.empty() && modified.empty();
  }
  uint64_t size() const { return removed.size() + added.size() + modified.size(); }

  RowSet removed;  // Keys before the shifts.
  ShiftList shifts;
  RowSet added;  // Keys after the shifts, as are the modified.
  RowSet modified;
  // Positions in the schema. It may name columns that did not change, but must not omit one.
  std::vector<size_t> modified_columns;
};

enum class Moment : uint8_t { kPrevious, kCurrent };

// What a table promises about itself, for as long as it lives.
struct TableShape {
  enum class Order : uint8_t { kByRowKey, kByColumn, kNone };

  Schema schema;
  // Rows are only ever added, above all earlier keys. Such a table need not store them: only those
  // of the current tick are read.
  bool append_only = false;
  // The row order that first, last, list and ties follow.
  Order order = Order::kByRowKey;
  size_t order_column = 0;  // For kByColumn.
};

// A table that changes in ticks. Const calls may run concurrently, between ticks.
class TickingTable {
 public:
  virtual ~TickingTable() = default;

  virtual const TableShape& shape() const = 0;
  const Schema& schema() const { return shape().schema; }

  // The rows whose current cells can be read. Of an append-only table, those of the last tick.
  virtual const RowSet& rows() const = 0;

  // The last tick, until it is released or the next begins. Copy what you keep; that is cheap.
  virtual const Update& update() const = 0;

  // Previous cells are addressed by keys before the shifts, and last as long as update().
  virtual Columns columns(Moment moment) const = 0;

  // Frees what only update() and the previous cells need. The next tick does it otherwise.
  // Views read through to their parent, so release them with it, as Graph::ReleaseTick does.
  virtual void ReleaseTick() = 0;

  // OK, or else why a tick was left half done: memory ran out, or a callback threw. The table then
  // has no rows, and every call on it that can fail gives this reason.
  const absl::Status& health() const { return health_; }
  // For the table's owner. It allocates nothing.
  void Break(const absl::Status& reason) {
    health_.Update(reason);
    ForgetRows();
  }

 private:
  virtual void ForgetRows() {}

  absl::Status health_;
};

// A copy of `rows` in key order, with the given columns or else all. The previous moment has the
// rows from before the tick. Fails, naming the row, column and cause, if one of those cells or a
// guard is in error, and with NotFound for a row that the table does not have.
absl::StatusOr<Batch> Snapshot(const TickingTable& table, const RowSet& rows,
                               Moment moment = Moment::kCurrent,
                               const std::optional<std::vector<size_t>>& columns = std::nullopt);

inline absl::StatusOr<Batch> Snapshot(const TickingTable& table) {
  return Snapshot(table, table.rows());
}

}  // namespace tickset
