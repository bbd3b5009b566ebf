#pragma once

#include <vector>

#include "tickset/aggregation/operator/chunk_inputs.h"
#include "tickset/aggregation/operator/groups.h"
#include "tickset/aggregation/operator/phase_clock.h"
#include "tickset/aggregation/operator/selection.h"

namespace tickset {

// Folds one chunk of source rows into its groups' accumulators. Several may work at once, on
// different groups.
class ChunkFolder {
 public:
  ChunkFolder(Groups& groups, PhaseClock& clock);

  // `rows` must outlast the work on them.
  void Start(RowKeys rows, Columns columns) { inputs_.Start(rows, columns); }
  KeyIndex::Keys ReadKeys();
  // Reads the other columns. It is apart so that it can run while the records are being loaded.
  void Prepare(const Selection& selection);
  uint64_t BytesRead() const { return inputs_.BytesRead(); }

  // `places` has the group of each row.
  void Add(const Selection& selection, const Places& places);
  // Takes out all of the rows, or none.
  absl::Status Remove(const Selection& selection, const Places& places);

 private:
  // Returns the slot of a group whose count went below zero, or kNoSlot.
  Slot CountErrors(const Selection& selection, const Places& places, int sign);
  absl::Status Shortfall(Slot slot, const std::string& what);

  Groups& groups_;
  PhaseClock& clock_;
  ChunkInputs inputs_;
  std::vector<ColumnView> keys_;
};

}  // namespace tickset
