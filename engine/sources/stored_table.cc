#include "tickset/engine/sources/stored_table.h"

#include <algorithm>
#include <utility>

namespace tickset {
namespace {

TableShape OrderedShape(Schema schema) {
  schema.push_back({SourceTable::kOrderColumn, TypeId::kInt64});
  const size_t order_column = schema.size() - 1;
  return {std::move(schema), /*append_only=*/false, TableShape::Order::kByColumn, order_column};
}

}  // namespace

StoredTable::StoredTable(const Schema& lines, std::vector<size_t> mutable_columns,
                         RecordLayout layout)
    : SourceTable(OrderedShape(lines)),
      mutable_columns_(std::move(mutable_columns)),
      table_(AddColumns(lines, std::move(layout))),
      cells_(lines.size()),
      is_modified_(schema().size()),
      scratch_(lines.size()) {
  for (size_t i = 0; i < schema().size(); ++i) {
    const auto read_current = [this, i](Places& places, ColumnBuffer& out) {
      ReadColumn(i, places.record_span(), out);
    };
    const auto read_previous = [this, i](Places& places, ColumnBuffer& out) {
      table_.Rewind(places);
      ReadColumn(i, places.record_span(), out);
    };
    current_.push_back(&sources_.emplace_back(table_.MakeColumn(schema()[i].type, read_current)));
    previous_.push_back(&sources_.emplace_back(table_.MakeColumn(schema()[i].type, read_previous)));
  }
}

RecordLayout StoredTable::AddColumns(const Schema& lines, RecordLayout layout) {
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool is_fixed = std::ranges::count(mutable_columns_, i) == 0;
    stored_.emplace_back(lines[i].type, layout, is_fixed);
  }
  return layout;
}

void StoredTable::ReadColumn(size_t column, Records records, ColumnBuffer& out) const {
  if (column < stored_.size()) return stored_[column].Read(records, out);
  std::ranges::transform(records, out.Extend<int64_t>(records.size()), SlotTable::kWeight);
}

void StoredTable::ReleaseTick() {
  table_.Release([](const Places&) {});
}

std::vector<MemoryUse> StoredTable::Memory() const {
  uint64_t heap = 0;
  for (const StoredColumn& column : stored_) heap += table_.HeapBytes(column.offset());
  return {{"source rows", table_.RecordBytes() + heap},
          {"source tick tracking", table_.TickBytes()}};
}

void StoredTable::Evict(Slot slot) {
  evictions_.Append(slot, table_.records()[slot]);
  if (evictions_.size == kChunkRows) FlushEvictions();
}

void StoredTable::FlushEvictions() {
  table_.Touch(evictions_);
  for (Record row : evictions_.record_span()) Kill(row);
  evictions_.size = 0;
}

void StoredTable::CountUnmatched(RowKey line) {
  if (counters_.unmatched_deletes++ == 0) counters_.first_unmatched_line = counters_.lines + line;
}

void StoredTable::ReadLines(const Lines& lines, RowKeys chunk) {
  for (size_t i = 0; i < cells_.size(); ++i) {
    cells_[i] = lines.cells.columns()[i]->Read(chunk, scratch_[i]);
  }
  if (!account_) return;
  // At worst each line makes a row, a copy and an index entry.
  uint64_t bytes = 3 * chunk.size() * table_.layout().stride();
  for (size_t i = 0; i < cells_.size(); ++i) bytes += 2 * CellBytes(stored_[i].type(), cells_[i]);
  account_->Charge(bytes);
}

void StoredTable::AppendRows(size_t size) {
  places_.size = size;
  for (size_t i = 0; i < size; ++i) places_.slots[i] = table_.Allocate();
  table_.Construct(places_);
  for (Record row : places_.record_span()) MoveToEnd(row);
  for (size_t i = 0; i < cells_.size(); ++i) stored_[i].Write(cells_[i], places_.record_span());
}

void StoredTable::Apply(absl::Span<Lines> staged) {
  for (const Lines& lines : staged) {
    ApplyLines(lines);
    counters_.lines += lines.cells.size();
  }
  FlushEvictions();
  if (std::exchange(killed_all_, false)) {
    ForEachChunk(rows(), [&](RowKeys slots) {
      table_.Locate(slots, places_);
      table_.Touch(places_);
    });
  }
  table_.Settle(liveness_, [&](Places& survivors) { DropChanged(survivors); });
  Update& update = table_.Publish();
  for (size_t column = 0; column < is_modified_.size(); ++column) {
    if (is_modified_[column]) update.modified_columns.push_back(column);
    is_modified_[column] = false;
  }
  counters_.events = table_.TakeEvents();
}

// Also notes exactly which columns changed, so that views can skip what the others feed.
void StoredTable::DropChanged(Places& places) {
  Places before = places;
  table_.Rewind(before);
  uint8_t changed[kChunkRows];
  bool any_moved = false;
  for (size_t i = 0, size = places.size; i < size; ++i) {
    changed[i] = SlotTable::kWeight(places.records[i]) != SlotTable::kWeight(before.records[i]);
    any_moved |= changed[i] != 0;
  }
  if (any_moved) is_modified_.back() = true;
  for (const size_t column : mutable_columns_) {
    ColumnBuffer& old_cells = scratch_[column];
    old_cells.Reset(stored_[column].type());
    stored_[column].Read(before.record_span(), old_cells);
    if (stored_[column].Compare(old_cells.view(), places.record_span(), changed)) {
      is_modified_[column] = true;
    }
  }
  places.Drop(changed);
}

}  // namespace tickset
