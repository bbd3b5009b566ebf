#include "tickset/aggregation/operator/folder.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

// The positions of the items that `wanted` accepts.
template <typename Item, typename Predicate>
std::vector<size_t> Where(const std::vector<Item>& items, Predicate wanted) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < items.size(); ++i) {
    if (wanted(items[i])) positions.push_back(i);
  }
  return positions;
}

bool Intersect(const std::vector<size_t>& a, const std::vector<size_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace

Selection Selection::All(const GroupPlan& plan) {
  const auto any = [](const auto&) { return true; };
  const auto is_aggregate = [](const Output& output) {
    return output.field.role != Field::Role::kKey;
  };
  return {Where(plan.lanes, any), Where(plan.accumulators, any), Where(plan.outputs, is_aggregate)};
}

Selection Selection::FedBy(const GroupPlan& plan, absl::Span<const size_t> columns) {
  Selection selection;
  selection.lanes = Where(plan.lanes, [&](const Lane& lane) {
    return std::ranges::find_first_of(lane.columns, columns, {}, &Lane::Column::index) !=
           lane.columns.end();
  });
  const auto is_fed = [&](const auto& part) { return Intersect(part.lanes, selection.lanes); };
  selection.accumulators = Where(plan.accumulators, is_fed);
  selection.outputs = Where(plan.outputs, is_fed);
  return selection;
}

Folder::Folder(Groups& groups, PhaseClock& clock)
    : groups_(groups),
      clock_(clock),
      inputs_(groups.plan, groups.plan.source_columns),
      keys_(groups.plan.keys.size()) {}

absl::Status Folder::Run(absl::Span<const Step> steps, Columns current, Columns previous,
                         absl::Span<ResultColumn* const> keeping) {
  keeping_ = keeping;
  absl::InlinedVector<Progress, 4> done(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    if (absl::Status status = RunStep(steps[i], current, previous, done[i]); !status.ok()) {
      Undo(steps, done, current, previous);
      return status;
    }
  }
  return absl::OkStatus();
}

absl::Status Folder::RunStep(const Step& step, Columns current, Columns previous, Progress& done) {
  RowKey rows[kChunkRows];
  KeyReader added(step.added);
  KeyReader removed(step.removed);
  while (done.added < step.added.size() || done.removed < step.removed.size()) {
    if (const size_t size = added.Read(absl::MakeSpan(rows))) {
      inputs_.Start({rows, size}, current);
      Locate(size);
      Prepare(*step.selection);
      Touch();
      Add(*step.selection);
      done.added += size;
    }
    if (const size_t size = removed.Read(absl::MakeSpan(rows))) {
      inputs_.Start({rows, size}, previous);
      if (!step.same_groups) Locate(size);
      Prepare(*step.selection);
      if (!step.same_groups) Touch();
      TICKSET_RETURN_IF_ERROR(Remove(*step.selection));
      done.removed += size;
    }
  }
  return absl::OkStatus();
}

// States depend only on the rows that they hold, so folding the same rows the other way restores
// them. All go back in before any comes out, and so none can be missing.
void Folder::Undo(absl::Span<const Step> steps, absl::Span<const Progress> done, Columns current,
                  Columns previous) {
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    RowKey twins[kChunkRows];
    KeyReader added(step.added);
    ForEachChunk(step.removed.SliceByPosition(0, done[i].removed), [&](RowKeys rows) {
      if (step.same_groups) {
        inputs_.Start({twins, added.Read({twins, rows.size()})}, current);
        Locate(rows.size());
      }
      inputs_.Start(rows, previous);
      if (!step.same_groups) Locate(rows.size());
      Prepare(*step.selection);
      Add(*step.selection);
    });
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    Progress ignored;
    const Step inverse{steps[i].selection, {}, steps[i].added.SliceByPosition(0, done[i].added)};
    RunStep(inverse, {}, current, ignored).IgnoreError();
  }
}

void Folder::Locate(size_t size) {
  for (size_t i = 0; i < keys_.size(); ++i) keys_[i] = inputs_.Column(groups_.plan.key_columns[i]);
  clock_.Lap(PhaseClock::kInputs);
  groups_.index.FindOrAdd(keys_, size, places_);
  if (clock_.on()) visits_.insert(visits_.end(), places_.slots, places_.slots + size);
  clock_.Lap(PhaseClock::kLookUp);
}

void Folder::Touch() {
  const Records first_touched = groups_.table.Touch(places_);
  clock_.Lap(PhaseClock::kMark);
  if (first_touched.empty()) return;
  for (ResultColumn* result : keeping_) result->Remember(first_touched);
  clock_.Lap(PhaseClock::kResults);
}

void Folder::Prepare(const Selection& selection) {
  for (const size_t lane : selection.lanes) inputs_.Prepare(lane);
  for (const size_t index : selection.accumulators) {
    for (const size_t lane : groups_.plan.accumulators[index].lanes) inputs_.Prepare(lane);
  }
  clock_.Lap(PhaseClock::kInputs);
}

void Folder::Add(const Selection& selection) {
  for (const size_t index : selection.accumulators) {
    const Accumulator& accumulator = groups_.plan.accumulators[index];
    accumulator.add(accumulator.offset, inputs_.RowsFor(accumulator, places_.record_span()));
    clock_.LapAccumulator(index);
  }
  CountErrors(selection, 1);
}

// Takes out all rows of the chunk, or none.
absl::Status Folder::Remove(const Selection& selection) {
  const Records records = places_.record_span();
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
    const std::string key = groups_.DescribeKeyOf(places_.slots[done]);
    return absl::FailedPreconditionError(absl::StrCat(
        "the tick takes a row out of the group", key.empty() ? "" : " ", key, ", which ",
        index == 0 ? "has none left" : "has no such value for " + accumulator.users));
  }
  CountErrors(selection, -1);
  return absl::OkStatus();
}

void Folder::CountErrors(const Selection& selection, int sign) {
  if (!inputs_.may_have_errors()) return;
  for (const size_t lane : selection.lanes) {
    inputs_.ForEachError(lane, [&](size_t row, const std::string& cause) {
      groups_.errors.Count(places_.slots[row], lane, cause, sign);
    });
  }
}

void Folder::Clear(absl::Span<ResultColumn* const> keeping) {
  keeping_ = keeping;
  ForEachChunk(groups_.table.rows(), [&](RowKeys slots) {
    groups_.table.Locate(slots, places_);
    Touch();
    for (const Accumulator& accumulator : groups_.plan.accumulators) {
      accumulator.clear(accumulator.offset, places_.record_span());
    }
  });
  groups_.errors.Clear();
}

void Folder::AddGroups(const Batch& keys) {
  std::vector<ColumnBuffer> scratch(keys_.size());
  ForEachChunk(keys.size(), [&](RowKeys rows) {
    for (size_t i = 0; i < keys_.size(); ++i) keys_[i] = keys.columns()[i]->Read(rows, scratch[i]);
    groups_.index.FindOrAdd(keys_, rows.size(), places_);
  });
}

}  // namespace tickset
