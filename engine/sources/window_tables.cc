#include <functional>
#include <queue>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/sources/sources.h"
#include "tickset/engine/sources/stored_table.h"

namespace tickset {
namespace {

class WindowTable : public StoredTable {
 public:
  explicit WindowTable(const Schema& lines) : StoredTable(lines) {}

  std::vector<MemoryUse> Memory() const final {
    std::vector<MemoryUse> parts = StoredTable::Memory();
    parts.push_back({"window order", QueueBytes()});
    return parts;
  }

 protected:
  absl::Status Check(const Lines& lines, uint64_t tick_lines) const override {
    TICKSET_RETURN_IF_ERROR(CheckOps(lines, LineOp::kPut, "a window"));
    return table_.CheckRoomFor(tick_lines);
  }

 private:
  void ApplyLines(const Lines& lines) final {
    ForEachChunk(lines.cells.size(), [&](RowKeys chunk) {
      ReadLines(lines, chunk);
      AppendRows(chunk.size());
      Slide();
    });
  }

  // Takes in the rows just made, and evicts those that have fallen out.
  virtual void Slide() = 0;
  virtual uint64_t QueueBytes() const = 0;
};

class LastRowsTable final : public WindowTable {
 public:
  LastRowsTable(const Schema& lines, uint64_t limit) : WindowTable(lines), limit_(limit) {}

 private:
  void Slide() override {
    by_age_.insert(by_age_.end(), places_.slots, places_.slots + places_.size);
    for (; by_age_.size() > limit_; by_age_.pop_front()) Evict(by_age_.front());
  }

  uint64_t QueueBytes() const override { return by_age_.size() * sizeof(Slot); }

  uint64_t limit_;
  std::deque<Slot> by_age_;
};

class LastSpanTable final : public WindowTable {
 public:
  LastSpanTable(const Schema& lines, size_t time_column, int64_t span)
      : WindowTable(lines), time_column_(time_column), span_(span) {}

 private:
  using Timed = std::pair<int64_t, Slot>;

  absl::Status Check(const Lines& lines, uint64_t tick_lines) const override {
    absl::Status status = WindowTable::Check(lines, tick_lines);
    ColumnBuffer scratch;
    ForEachChunk(lines.cells.size(), [&](RowKeys chunk) {
      const ColumnView times = lines.cells.columns()[time_column_]->Read(chunk, scratch);
      for (size_t i = 0; times.states != nullptr && status.ok() && i < times.size; ++i) {
        if (times.has_value(i)) continue;
        status = absl::InvalidArgumentError(
            absl::StrCat("a row has no '", schema()[time_column_].name,
                         "', so the window cannot tell when it expires"));
      }
    });
    return status;
  }

  void Slide() override {
    VisitCellType(stored_[time_column_].type().id, [&]<typename Cell>(Cell) {
      if constexpr (std::is_integral_v<Cell> && sizeof(Cell) <= sizeof(int64_t)) {
        for (size_t i = 0; i < places_.size; ++i) {
          Admit({ToOrdinal(cells_[time_column_].as<Cell>()[i]), places_.slots[i]});
        }
      }
    });
    const Int128 cutoff = Int128{in_order_.back().first} - span_;
    for (; in_order_.front().first <= cutoff; in_order_.pop_front())
      Evict(in_order_.front().second);
    for (; !late_.empty() && late_.top().first <= cutoff; late_.pop()) Evict(late_.top().second);
  }

  uint64_t QueueBytes() const override { return (in_order_.size() + late_.size()) * sizeof(Timed); }

  void Admit(Timed row) {
    in_order_.empty() || row.first >= in_order_.back().first ? in_order_.push_back(row)
                                                             : late_.push(row);
  }

  size_t time_column_;
  int64_t span_;
  std::deque<Timed> in_order_;  // Its last is the latest, which never expires.
  std::priority_queue<Timed, std::deque<Timed>, std::greater<>> late_;
};

}  // namespace

SourceOrError MakeSource(const Schema& schema, const LastRowsSource& kind) {
  if (kind.rows == 0) return absl::InvalidArgumentError("a window must keep at least one row");
  return std::make_unique<LastRowsTable>(schema, kind.rows);
}

SourceOrError MakeSource(const Schema& schema, const LastSpanSource& kind) {
  if (kind.span <= 0) return absl::InvalidArgumentError("a window's span must be above zero");
  TICKSET_ASSIGN_OR_RETURN(const size_t column, FindColumn(schema, kind.time));
  const DataType& type = schema[column].type;
  if (!type.is_integer() && type.id != TypeId::kDate && type.id != TypeId::kTimestamp) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a window needs a timestamp, date or integer, but '", kind.time, "' is ", type.ToString()));
  }
  return std::make_unique<LastSpanTable>(schema, column, kind.span);
}

}  // namespace tickset
