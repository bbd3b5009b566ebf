#pragma once

#include <deque>
#include <vector>

#include "tickset/aggregation/storage/slot_table.h"
#include "tickset/aggregation/storage/stored_column.h"
#include "tickset/engine/source_table.h"

namespace tickset {

// A source that keeps its rows, each in a record whose slot is its row key. A row's weight is its
// place in the order, so rows never shift and the table never needs compacting.
class StoredTable : public SourceTable {
 public:
  const RowSet& rows() const final { return table_.rows(); }
  const Update& update() const final { return table_.update(); }
  Columns columns(Moment moment) const final {
    return moment == Moment::kCurrent ? current_ : previous_;
  }
  void ReleaseTick() override;
  std::vector<MemoryUse> Memory() const override;

 protected:
  // The columns are added to `layout`.
  explicit StoredTable(const Schema& lines, std::vector<size_t> mutable_columns = {},
                       RecordLayout layout = SlotTable::NewLayout());

  void ForgetRows() override { table_.Shut(); }
  bool IsLive(Record row) const { return SlotTable::kWeight(row) > liveness_.floor; }
  void MoveToEnd(Record row) { SlotTable::kWeight(row) = ++last_order_; }
  static void Kill(Record row) { SlotTable::kWeight(row) = 0; }
  // O(1) until the tick ends.
  void KillAll() {
    liveness_.floor = last_order_;
    killed_all_ = true;
  }
  // Touches and kills a row that need not be among `places_`.
  void Evict(Slot slot);
  void CountUnmatched(RowKey line);

  // Reads a chunk of lines into `cells_`.
  void ReadLines(const Lines& lines, RowKeys chunk);
  // Makes a row, last in the order, for each line of that chunk. They are left in `places_`.
  void AppendRows(size_t size);

  // The columns of the lines that a live row's cells can change in.
  std::vector<size_t> mutable_columns_;
  std::deque<StoredColumn> stored_;
  SlotTable table_;
  std::vector<ColumnView> cells_;
  Places places_;

 private:
  void Apply(absl::Span<Lines> staged) final;
  virtual void ApplyLines(const Lines& lines) = 0;

  RecordLayout AddColumns(const Schema& lines, RecordLayout layout);
  void ReadColumn(size_t column, Records records, ColumnBuffer& out) const;
  void FlushEvictions();
  void DropChanged(Places& places);

  SlotTable::Liveness liveness_;
  int64_t last_order_ = 0;
  bool killed_all_ = false;
  Places evictions_;
  std::vector<bool> is_modified_;
  std::vector<ColumnBuffer> scratch_;
  std::deque<CallbackColumn> sources_;
  std::vector<const ColumnSource*> current_;
  std::vector<const ColumnSource*> previous_;
};

}  // namespace tickset
