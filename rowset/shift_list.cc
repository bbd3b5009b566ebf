#include "tickset/rowset/shift_list.h"

#include <algorithm>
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
  for (const RowShift shift : shifts) sources.AppendRange(shift.first, shift.last);
  const RowSet staying = set - *sources.Build();
  std::vector<RowSet> parts = {staying};
  for (const RowShift shift : shifts) {
    const RowSet moving = set.SliceByKey(shift.first, shift.last);
    if (moving.empty()) continue;
    const RowRange swept = {std::min(*moving.first(), *moving.first() + shift.delta),
                            std::max(*moving.last(), *moving.last() + shift.delta)};
    if (staying.OverlapsRange(swept.first, swept.last)) {
      return Refuse(shift, "moves a row onto or past one that stays");
    }
    parts.push_back(*moving.Shifted(shift.delta));
  }
  return RowSet::Union(parts);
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
