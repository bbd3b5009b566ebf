#pragma once

#include <utility>

#include "tickset/rowset/row_set.h"

namespace tickset {

// A row set that changes in ticks, and remembers what it was when the tick began. The two views
// share all the storage that the tick has not changed. Threading is as for RowSet.
class TrackingRowSet {
 public:
  TrackingRowSet() = default;
  explicit TrackingRowSet(RowSet initial) : previous_(initial), current_(std::move(initial)) {}

  // Makes the current set the previous one. O(1), plus freeing what only the old one held.
  void StartTick() { previous_ = current_; }

  RowSet& current() { return current_; }
  const RowSet& current() const { return current_; }
  const RowSet& previous() const { return previous_; }

  // The keys that have come and gone since the tick began. Storage that the views share is not
  // read.
  RowSet Added() const { return current_ - previous_; }
  RowSet Removed() const { return previous_ - current_; }

 private:
  RowSet previous_;
  RowSet current_;
};

}  // namespace tickset
