#include "tickset/rowset/shift_list.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/rowset/sequential_builder.h"

namespace tickset {
namespace {

RowRange Destination(RowShift shift) {
  return {shift.first + shift.delta, shift.last + shift.delta};
}

RowShift Inverse(RowShift shift) {
  return {Destination(shift).first, Destination(shift).last, -shift.delta};
}

absl::Status Refuse(RowShift shift, const char* reason) {
  return absl::InvalidArgumentError(absl::StrCat("the shift of [", shift.first, ", ", shift.last,
                                                 "] by ", shift.delta, " ", reason));
}

absl::StatusOr<RowSet> Move(const RowSet& set, absl::Span<const RowShift> shifts) {
  if (set.empty() || shifts.empty()) return set;
  SequentialBuilder sources;
  SequentialBuilder moved;
  for (const RowShift shift : shifts) {
    sources.AppendRange(shift.first, shift.last);
    for (const RowRange range : set.SliceByKey(shift.first, shift.last).ranges()) {
      moved.AppendRange(range.first + shift.delta, range.last + shift.delta);
    }
  }
  const RowSet staying = set - *sources.Build();
  for (const RowShift shift : shifts) {
    const uint64_t begin = set.Rank(shift.first);
    const uint64_t end = set.Rank(shift.last + 1);
    if (begin == end) continue;
    const RowKey edge = *set.Select(shift.delta < 0 ? begin : end - 1);
    const RowKey target = edge + shift.delta;
    if (staying.Rank(edge) != staying.Rank(shift.delta < 0 ? target : target + 1)) {
      return Refuse(shift, "moves a row onto or past one that stays");
    }
  }
  return staying | *moved.Build();
}

}  // namespace

absl::StatusOr<ShiftList> ShiftList::Make(std::vector<RowShift> shifts) {
  for (size_t i = 0; i < shifts.size(); ++i) {
    const RowShift shift = shifts[i];
    if (!RowRange{shift.first, shift.last}.valid()) return Refuse(shift, "has no valid range");
    if (shift.delta == 0) return Refuse(shift, "moves nothing");
    if (!Destination(shift).valid()) {
      return Refuse(shift, shift.delta < 0 ? "goes below zero" : "goes above the largest row key");
    }
    if (i == 0) continue;
    if (shift.first <= shifts[i - 1].last)
      return Refuse(shift, "does not start after the one before it");
    if (Destination(shift).first <= Destination(shifts[i - 1]).last) {
      return Refuse(shift, "does not land after the one before it");
    }
  }
  ShiftList list;
  list.shifts_ = std::move(shifts);
  return list;
}

absl::StatusOr<RowSet> ShiftList::Apply(const RowSet& set) const { return Move(set, shifts_); }

absl::StatusOr<RowSet> ShiftList::Undo(const RowSet& set) const {
  if (set.empty()) return set;
  std::vector<RowShift> inverse;
  inverse.reserve(shifts_.size());
  for (const RowShift shift : shifts_) inverse.push_back(Inverse(shift));
  return Move(set, inverse);
}

}  // namespace tickset
