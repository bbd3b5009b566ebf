#include "tickset/aggregation/storage/stored_column.h"

#include <array>
#include <cstring>
#include <utility>

#include "tickset/aggregation/storage/cell_hash.h"
#include "tickset/aggregation/storage/small_bytes.h"

namespace tickset {
namespace {

template <typename Cell>
Cell LoadStored(const std::byte* stored) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return *reinterpret_cast<const SmallBytes*>(stored);
  } else {
    return LoadCell<Cell>(stored, 0);
  }
}

template <typename Cell>
void Store(Cell cell, std::byte* stored) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    auto& bytes = *reinterpret_cast<SmallBytes*>(stored);
    if (!SameCell(cell, std::string_view(bytes))) bytes = SmallBytes(cell);
  } else {
    std::memcpy(stored, &cell, sizeof(cell));
  }
}

}  // namespace

StoredColumn::StoredColumn(DataType type, RecordLayout& layout, bool is_fixed)
    : type_(std::move(type)) {
  state_ = layout.Add<CellState>();
  offset_ = VisitCellWidth(type_, [&]<typename Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      return (is_fixed ? layout.Add<SmallBytes, false>() : layout.Add<SmallBytes>()).offset;
    } else if constexpr (std::is_same_v<Cell, UInt128>) {
      return layout.Add<std::array<uint64_t, 2>>().offset;
    } else {
      return layout.Add<Cell>().offset;
    }
  });
}

void StoredColumn::Write(const ColumnView& cells, Records records, const uint16_t* rows) {
  has_had_states_ |= cells.states != nullptr;
  VisitCellWidth(type_, [&, values = cells.values, offset = offset_]<typename Cell>(Cell) {
    if (!has_had_states_) {
      for (size_t i = 0; i < records.size(); ++i) {
        Store(LoadCell<Cell>(values, rows == nullptr ? i : rows[i]), records[i] + offset);
      }
      return;
    }
    for (size_t i = 0; i < records.size(); ++i) {
      const size_t row = rows == nullptr ? i : rows[i];
      Store(cells.has_value(row) ? LoadCell<Cell>(values, row) : Cell{}, records[i] + offset);
      state_(records[i]) = cells.state(row);
    }
  });
}

void StoredColumn::Read(Records records, ColumnBuffer& out) const {
  const size_t first = out.size();
  VisitCellWidth(type_, [&, offset = offset_]<typename Cell>(Cell) {
    Cell* cells = out.Extend<Cell>(records.size());
    for (size_t i = 0; i < records.size(); ++i) cells[i] = LoadStored<Cell>(records[i] + offset);
  });
  if (!has_had_states_) return;
  CellState* states = out.mutable_states() + first;
  for (size_t i = 0; i < records.size(); ++i) {
    states[i] = state_(records[i]);
    if (states[i] == CellState::kError) out.SetError(first + i, "it was stored in error");
  }
}

bool StoredColumn::Compare(const ColumnView& cells, Records records, uint8_t* differs) const {
  bool any = false;
  VisitCellWidth(type_, [&, values = cells.values, offset = offset_]<typename Cell>(Cell) {
    bool found = false;
    for (size_t i = 0, size = records.size(); i < size; ++i) {
      const bool unequal =
          !SameCell(LoadCell<Cell>(values, i), LoadStored<Cell>(records[i] + offset));
      differs[i] |= unequal;
      found |= unequal;
    }
    any = found;
  });
  if (!has_had_states_ && cells.states == nullptr) return any;
  for (size_t i = 0; i < records.size(); ++i) {
    const bool unequal = cells.state(i) != state_(records[i]);
    differs[i] |= unequal;
    any |= unequal;
  }
  return any;
}

}  // namespace tickset
