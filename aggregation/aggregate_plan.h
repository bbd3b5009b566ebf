// What aggregate functions ask of a group-by, with their types erased. AggregateBuilder writes it.
#pragma once

#include <functional>
#include <string>
#include <typeindex>
#include <vector>

#include "tickset/aggregation/state_codec.h"
#include "tickset/aggregation/storage/record_layout.h"
#include "tickset/aggregation/ticking_table.h"

namespace tickset {

// How a state's results from before the tick stay readable during it.
enum class History : uint8_t {
  // The state is copied when its group is first touched. For small states.
  kCopyState,
  // Its results are computed and kept at that moment instead. For large states with small results.
  kKeepResult,
  // The state records its own changes. It has EndTick(), which forgets them, and Clear(), which
  // removes every row as one more change. For large results.
  kJournal,
};

// One input of accumulators, made from source columns a chunk at a time and shared by all who ask.
// A row is skipped where the lane or one of its columns is null, and counted as an error where one
// is in error.
struct Lane {
  static constexpr size_t kRowKey = ~size_t{0};

  struct Column {
    bool operator==(const Column&) const = default;

    size_t index;  // In the source's schema, or kRowKey for the rows' keys as BIGINT.
    bool keeps_nulls = false;
  };

  // Returns one of `columns`, or else fills `out`, which is empty and of the lane's type.
  using Convert =
      std::function<ColumnView(absl::Span<const ColumnView> columns, ColumnBuffer& out)>;

  // A column as it is.
  static Lane Plain(size_t column, const DataType& type);

  std::string kind;  // Lanes of one kind over the same columns are one lane.
  std::vector<Column> columns;
  DataType type;
  Convert convert;
};

// A state in each group's record, and the batch loops that drive it.
struct Accumulator {
  // `inputs` are the cells of its lanes. Rows where `skipped` is not kValue are passed over.
  struct Rows {
    Records records;
    const void* const* inputs;
    const CellState* skipped;
  };

  std::type_index type;
  std::vector<size_t> lanes;
  size_t offset;
  std::string users;  // The names of the aggregates that read it.
  void (*add)(size_t offset, const Rows&) = nullptr;
  // Returns how many rows it got through before one that the state does not hold.
  size_t (*remove)(size_t offset, const Rows&) = nullptr;
  void (*clear)(size_t offset, Records) = nullptr;
  void (*end_tick)(size_t offset, Records) = nullptr;
  void (*save)(size_t offset, Record, StateWriter&) = nullptr;
  // With no record, it only reads the state, to see whether it is sound.
  void (*merge)(size_t offset, Record, StateReader&) = nullptr;
};

// One column of the result.
struct Output {
  Field field;
  History history = History::kCopyState;
  std::vector<size_t> accumulators;
  // Those whose errors put it in error.
  std::vector<size_t> lanes;
  // Appends a cell for each record. Only a journal is asked for the previous moment.
  std::function<void(Records, Moment, ColumnBuffer&)> read;
  // For a journal: sets `changed[i]` where the result of record i differs from before the tick.
  std::function<void(Records, uint8_t* changed)> find_changes;
};

struct AggregatePlan {
  // Returns the position of `lane`, or of the like one that is there already.
  size_t AddLane(Lane lane);

  RecordLayout layout;
  std::vector<Lane> lanes;
  std::vector<Accumulator> accumulators;  // The first counts rows.
  std::vector<Output> outputs;
};

}  // namespace tickset
