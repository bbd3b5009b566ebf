#include "tickset/aggregation/operator/chunk_folder.h"

#include "absl/strings/str_cat.h"

namespace tickset {

ChunkFolder::ChunkFolder(Groups& groups, PhaseClock& clock)
    : groups_(groups),
      clock_(clock),
      inputs_(groups.plan, groups.plan.source_columns),
      keys_(groups.plan.keys.size()) {}

KeyIndex::Keys ChunkFolder::ReadKeys() {
  for (size_t i = 0; i < keys_.size(); ++i) keys_[i] = inputs_.Column(groups_.plan.key_columns[i]);
  clock_.Lap(PhaseClock::kInputs);
  return keys_;
}

void ChunkFolder::Prepare(const Selection& selection) {
  for (const size_t lane : selection.lanes) inputs_.Prepare(lane);
  for (const size_t index : selection.accumulators) {
    for (const size_t lane : groups_.plan.accumulators[index].lanes) inputs_.Prepare(lane);
  }
  clock_.Lap(PhaseClock::kInputs);
}

void ChunkFolder::Add(const Selection& selection, const Places& places) {
  for (const size_t index : selection.accumulators) {
    const Accumulator& accumulator = groups_.plan.accumulators[index];
    accumulator.add(accumulator.offset, inputs_.RowsFor(accumulator, places.record_span()));
    clock_.LapAccumulator(index);
  }
  CountErrors(selection, places, 1);
}

absl::Status ChunkFolder::Remove(const Selection& selection, const Places& places) {
  if (const Slot slot = CountErrors(selection, places, -1); slot != kNoSlot) {
    CountErrors(selection, places, 1);
    return Shortfall(slot, "no such cell in error");
  }
  const Records records = places.record_span();
  for (const size_t index : selection.accumulators) {
    const Accumulator& accumulator = groups_.plan.accumulators[index];
    const size_t done =
        accumulator.remove(accumulator.offset, inputs_.RowsFor(accumulator, records));
    clock_.LapAccumulator(index);
    if (done == records.size()) continue;

    for (const size_t earlier : selection.accumulators) {
      if (earlier > index) break;
      const Accumulator& undone = groups_.plan.accumulators[earlier];
      undone.add(undone.offset,
                 inputs_.RowsFor(undone, earlier == index ? records.first(done) : records));
    }
    CountErrors(selection, places, 1);
    return Shortfall(places.slots[done],
                     index == 0 ? "none left" : "no such value for " + accumulator.users);
  }
  return absl::OkStatus();
}

absl::Status ChunkFolder::Shortfall(Slot slot, const std::string& what) {
  const std::scoped_lock lock(groups_.errors_mutex);
  const std::string key = groups_.DescribeKeyOf(slot);
  return absl::FailedPreconditionError(absl::StrCat(
      "the tick takes a row out of the group", key.empty() ? "" : " ", key, ", which has ", what));
}

Slot ChunkFolder::CountErrors(const Selection& selection, const Places& places, int sign) {
  if (!inputs_.may_have_errors()) return kNoSlot;
  const std::scoped_lock lock(groups_.errors_mutex);
  Slot overdrawn = kNoSlot;
  for (const size_t lane : selection.lanes) {
    inputs_.ForEachError(lane, [&](size_t row, const std::string& cause) {
      if (!groups_.errors.Count(places.slots[row], lane, cause, sign))
        overdrawn = places.slots[row];
    });
  }
  return overdrawn;
}

}  // namespace tickset
