#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/rowset/row_set.h"

namespace tickset {

// Moves the keys from `first` to `last` by `delta`. The range may cover absent keys.
struct RowShift {
  RowKey first;
  RowKey last;
  int64_t delta;

  friend bool operator==(RowShift, RowShift) = default;
};

// The shifts of one tick, checked once. An immutable value.
class ShiftList {
 public:
  ShiftList() = default;

  // Fails, naming the shift, unless every delta is non-zero and the ranges are valid, disjoint and
  // ascending both before and after they move.
  static absl::StatusOr<ShiftList> Make(std::vector<RowShift> shifts);

  bool empty() const { return shifts_.empty(); }
  absl::Span<const RowShift> shifts() const { return shifts_; }

  // The set after the shifts. Fails if a key would land on or pass one that stays. Costs O(log n)
  // a shift, plus the storage of the keys that move.
  absl::StatusOr<RowSet> Apply(const RowSet& set) const;
  // The set before the shifts: Undo(Apply(set)) is `set`, unless `set` has a key that stays inside
  // a range's destination.
  absl::StatusOr<RowSet> Undo(const RowSet& set) const;

  friend bool operator==(const ShiftList&, const ShiftList&) = default;

 private:
  std::vector<RowShift> shifts_;
};

}  // namespace tickset
