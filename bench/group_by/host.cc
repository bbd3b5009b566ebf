#include "tickset/bench/group_by/host.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "tickset/engine/io/whole_column.h"
#include "tickset/rowset/sequential_builder.h"

namespace tickset::bench {
namespace {

RowSet TakeRowSet(std::vector<RowKey>& rows) {
  if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
  SequentialBuilder builder;
  for (const RowKey row : rows) builder.AppendKey(row);
  rows.clear();
  return builder.Build().value();
}

}  // namespace

Host::Host(const Generator& generator)
    : row_limit_(generator.id_limit()), modified_columns_(generator.modified_columns()) {}

// On huge pages, as is the heap that holds Deephaven's rows.
Host::Memory Host::Allocate(size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  bytes = (bytes / kHugePage + 1) * kHugePage;
  Memory memory(static_cast<std::byte*>(std::aligned_alloc(kHugePage, bytes)));
  if (memory == nullptr) throw std::bad_alloc();
  madvise(memory.get(), bytes, MADV_HUGEPAGE);
  return memory;
}

Host::Array Host::MakeArray(const DataType& type, bool has_nulls) const {
  Array array{Allocate(row_limit_ * type.width()), has_nulls ? Allocate(row_limit_) : nullptr};
  const auto* states = reinterpret_cast<const CellState*>(array.states.get());
  array.source =
      std::make_unique<ArrayColumn>(type, ColumnView{row_limit_, array.cells.get(), states});
  return array;
}

const Host::Array& Host::array(size_t column, Moment moment) const {
  return moment == Moment::kPrevious && previous_[column] ? *previous_[column] : current_[column];
}

void Host::MakeArrays(const Batch& first_lines) {
  for (size_t column = 0; column < first_lines.schema().size(); ++column) {
    const DataType& type = first_lines.schema()[column].type;
    const bool has_nulls =
        io::WholeColumn(*first_lines.columns()[column], first_lines.size()).view().states !=
        nullptr;
    current_.push_back(MakeArray(type, has_nulls));
    previous_.emplace_back();
    if (std::ranges::count(modified_columns_, column) > 0) {
      previous_.back() = MakeArray(type, has_nulls);
    }
    for (const Moment moment : {Moment::kPrevious, Moment::kCurrent}) {
      sources_[static_cast<int>(moment)].push_back(array(column, moment).source.get());
    }
  }
}

void Host::Stage(const TickLines& lines) {
  if (current_.empty()) MakeArrays(lines.cells);
  const io::WholeColumn ids(*lines.cells.columns()[0], lines.cells.size());
  const auto* rows = ids.view().as<RowKey>();
  // Nothing reads the ids, and writing other unchanged cells would warm the cache for the tick.
  for (size_t column = 1; column < current_.size(); ++column) {
    const io::WholeColumn whole(*lines.cells.columns()[column], lines.cells.size());
    const ColumnView& cells = whole.view();
    const Array& array = current_[column];
    VisitCellWidth(array.source->type(), [&]<typename T>(T) {
      for (size_t i = 0; i < cells.size; ++i) {
        const Change change = lines.changes[i];
        if (change == Change::kRemove || (change == Change::kModify && !previous_[column]))
          continue;
        reinterpret_cast<T*>(array.cells.get())[rows[i]] = cells.as<T>()[i];
        if (array.states) array.states[rows[i]] = static_cast<std::byte>(cells.state(i));
      }
    });
  }
  const auto staged = [this](Change change) -> auto& {
    return staged_rows_[static_cast<int>(change)];
  };
  for (size_t i = 0; i < lines.changes.size(); ++i) staged(lines.changes[i]).push_back(rows[i]);
  if (!lines.ends_tick) return;
  update_ = {.removed = TakeRowSet(staged(Change::kRemove)),
             .added = TakeRowSet(staged(Change::kAdd)),
             .modified = TakeRowSet(staged(Change::kModify))};
  if (!update_.modified.empty()) update_.modified_columns = modified_columns_;
}

void Host::EndTick() {
  for (const size_t column : modified_columns_) {
    const Array& from = current_[column];
    const Array& to = *previous_[column];
    const size_t width = from.source->type().width();
    for (const RowSet* rows : {&update_.added, &update_.modified}) {
      for (const auto [first, last] : rows->ranges()) {
        const size_t count = last - first + 1;
        std::memcpy(&to.cells[first * width], &from.cells[first * width], count * width);
        if (from.states) std::memcpy(&to.states[first], &from.states[first], count);
      }
    }
  }
}

}  // namespace tickset::bench
