// Tables that are fed from outside a graph.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tickset/aggregation/counters.h"
#include "tickset/aggregation/memory_limit.h"
#include "tickset/aggregation/ticking_table.h"

namespace tickset {

// Every line is a new row. None is stored: views see each for one tick, and keep its effect.
struct AppendSource {};

// A line upserts or deletes the row with its id. An upsert keeps the row's place in the order.
struct KeyedSource {
  std::vector<std::string> id;
};

// A line adds a row, or deletes the oldest one that equals it in every column.
struct BagSource {};

// Every line is a new row, and the newest `rows` are kept.
struct LastRowsSource {
  uint64_t rows = 0;
};

// Every line is a new row, kept while its time is later than the latest so far less `span`.
// Lines may come in any order of time. The span is in the column's own unit.
struct LastSpanSource {
  std::string time;
  int64_t span = 0;
};

using SourceKind =
    std::variant<AppendSource, KeyedSource, BagSource, LastRowsSource, LastSpanSource>;

enum class LineOp : uint8_t {
  kPut,
  kDelete,  // For keyed and bag sources. Of a keyed line only the id is read.
  kClear,   // For keyed sources: deletes every row. The line's cells are not read.
};

// Lines of a log, which apply in order.
struct Lines {
  struct Cell {
    size_t line;
    size_t column;
  };

  Batch cells;
  // One for each line, or none if all are puts.
  std::vector<LineOp> ops;
  // For keyed sources, ascending by line: cells that keep the row's old value, or null if it is
  // new.
  std::vector<Cell> unchanged;
};

// A source's last tick.
struct SourceCounters {
  uint64_t lines = 0;
  // Deletes that matched no live row, and so changed nothing.
  uint64_t unmatched_deletes = 0;
  std::optional<uint64_t> first_unmatched_line;  // Counted from 0 within the tick.
  StorageEvents events;
};

// A source that stores rows re-uses the keys of deleted ones. It gives their order in one more
// column after those of its lines, named by kOrderColumn.
class SourceTable : public TickingTable {
 public:
  static constexpr char kOrderColumn[] = "$order";

  // Queues `lines` for the graph's next tick, and holds them until that tick is released. If they
  // do not fit the table or its memory, it fails and drops all that this source has queued.
  absl::Status Stage(Lines lines);
  absl::Status Stage(Batch rows) { return Stage(Lines{std::move(rows)}); }

  const TableShape& shape() const final { return shape_; }
  const SourceCounters& counters() const { return counters_; }
  virtual std::vector<MemoryUse> Memory() const = 0;

 protected:
  explicit SourceTable(TableShape shape);

  // Refuses the ops after `last_allowed`, and unchanged cells unless all ops are allowed.
  static absl::Status CheckOps(const Lines& lines, LineOp last_allowed, const char* kind);

  SourceCounters counters_;
  std::optional<MemoryLimit::Account> account_;

 private:
  friend class Graph;

  void Limit(std::shared_ptr<MemoryLimit> limit);
  absl::Status Queue(Lines lines);
  void DropStaged();
  void Tick();
  absl::Status CheckShape(const Lines& lines) const;
  // `tick_lines` counts these and all that are queued already.
  virtual absl::Status Check(const Lines& lines, uint64_t tick_lines) const = 0;
  virtual void Apply(absl::Span<Lines> staged) = 0;

  TableShape shape_;
  Schema line_schema_;
  std::vector<Lines> staged_;
  uint64_t staged_lines_ = 0;
  uint64_t applied_bytes_ = 0;  // An append table keeps its lines until the next tick.
  uint64_t staged_bytes_ = 0;   // Counted only under a limit.
};

}  // namespace tickset
