#pragma once

#include <optional>
#include <vector>

#include "tickset/aggregation/operator/chunk_folder.h"
#include "tickset/aggregation/operator/crew.h"

namespace tickset {

// Every change to the source is rows put into groups and rows taken out. A modified or shifted row
// is both: it goes in as it is, and comes out as it was.
struct Step {
  const Selection* selection;
  RowSet added;
  RowSet removed;
  // The n-th removed row is in the group of the n-th added one.
  bool same_groups = false;
};

// Folds source rows into the groups' accumulators, a chunk at a time.
class Folder {
 public:
  Folder(Groups& groups, PhaseClock& clock, const TableShape& source, const GroupBySpec& spec);

  // Added rows are read from `current` and removed ones from `previous`. `keeping` are the results
  // that the steps may change. If a group lacks a removed row, it puts every state back and fails.
  absl::Status Run(absl::Span<const Step> steps, Columns current, Columns previous,
                   absl::Span<ResultColumn* const> keeping);

  // Takes every row out of every group.
  void Clear(absl::Span<ResultColumn* const> keeping);
  // Makes groups, which stay empty, from all of a batch's columns.
  void AddGroups(const Batch& keys);

  // Of keys and then states, which have passed CheckStates.
  void Merge(const Batch& states, absl::Span<ResultColumn* const> keeping);

  // While profiling, the slot of each row folded since the list was cleared.
  std::vector<Slot>& visits() { return visits_; }

 private:
  struct Progress {
    uint64_t added = 0;
    uint64_t removed = 0;
  };

  absl::Status RunStep(const Step& step, Columns current, Columns previous, Progress& done);
  void Undo(absl::Span<const Step> steps, absl::Span<const Progress> done, Columns current,
            Columns previous);
  void Locate(size_t size);
  // Finds or makes the groups of a batch that starts with their keys, a chunk at a time.
  void LocateKeys(const Batch& batch, absl::FunctionRef<void(RowKeys)> then);
  void Charge(size_t rows, absl::FunctionRef<uint64_t()> cell_bytes);
  void Touch();
  void Visit(absl::Span<const Slot> slots) {
    visits_.insert(visits_.end(), slots.begin(), slots.end());
  }
  absl::Status ShareStep(const Step& step, Columns current, Columns previous, Progress& done);
  void LocateAndTouchBlock(const RowSet& rows, Columns columns);

  Groups& groups_;
  PhaseClock& clock_;
  ChunkFolder chunk_;
  Places places_;
  absl::Span<ResultColumn* const> keeping_;
  std::vector<Slot> visits_;
  std::optional<Crew> crew_;
  std::vector<Slot> block_slots_;
};

}  // namespace tickset
