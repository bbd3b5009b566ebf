#include "tickset/aggregation/operator/folder.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

#include "tickset/aggregation/operator/partial_states.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {

Folder::Folder(Groups& groups, PhaseClock& clock, const TableShape& source, const GroupBySpec& spec)
    : groups_(groups), clock_(clock), chunk_(groups, clock) {
  if (spec.executor.threads > 1 && spec.executor.run) crew_.emplace(groups, source, spec);
}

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
  // A crew's blocks are too large to keep within a memory limit.
  if (crew_ && !groups_.account &&
      std::max(step.added.size(), step.removed.size()) >= Crew::kFewestRows) {
    return ShareStep(step, current, previous, done);
  }
  RowKey rows[kChunkRows];
  KeyReader added(step.added);
  KeyReader removed(step.removed);
  while (done.added < step.added.size() || done.removed < step.removed.size()) {
    if (const size_t size = added.Read(absl::MakeSpan(rows))) {
      chunk_.Start({rows, size}, current);
      Locate(size);
      chunk_.Prepare(*step.selection);
      Touch();
      chunk_.Add(*step.selection, places_);
      done.added += size;
      Charge(size, [&] { return chunk_.BytesRead(); });
    }
    if (const size_t size = removed.Read(absl::MakeSpan(rows))) {
      chunk_.Start({rows, size}, previous);
      if (!step.same_groups) Locate(size);
      chunk_.Prepare(*step.selection);
      if (!step.same_groups) Touch();
      TICKSET_RETURN_IF_ERROR(chunk_.Remove(*step.selection, places_));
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
        chunk_.Start({twins, added.Read({twins, rows.size()})}, current);
        Locate(rows.size());
      }
      chunk_.Start(rows, previous);
      if (!step.same_groups) Locate(rows.size());
      chunk_.Prepare(*step.selection);
      chunk_.Add(*step.selection, places_);
    });
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    Progress ignored;
    const Step inverse{steps[i].selection, {}, steps[i].added.SliceByPosition(0, done[i].added)};
    RunStep(inverse, {}, current, ignored).IgnoreError();
  }
}

void Folder::Locate(size_t size) {
  groups_.index.FindOrAdd(chunk_.ReadKeys(), size, places_);
  if (clock_.on()) Visit({places_.slots, size});
  clock_.Lap(PhaseClock::kLookUp);
}

void Folder::Touch() {
  const Records first_touched = groups_.table.Touch(places_);
  clock_.Lap(PhaseClock::kMark);
  if (first_touched.empty()) return;
  for (ResultColumn* result : keeping_) result->Remember(first_touched);
  clock_.Lap(PhaseClock::kResults);
}

absl::Status Folder::ShareStep(const Step& step, Columns current, Columns previous,
                               Progress& done) {
  // A profile counts each row's visit to its group, which a tally does not show.
  if (step.removed.empty() && !clock_.on()) {
    for (const Batch& states : crew_->TallyApart(step.added, current)) {
      Merge(states, keeping_);
      done.added = step.added.size();
    }
  }
  while (done.added < step.added.size() || done.removed < step.removed.size()) {
    if (const RowSet rows = step.added.SliceByPosition(done.added, Crew::kMostRows);
        !rows.empty()) {
      LocateAndTouchBlock(rows, current);
      crew_->Add(*step.selection, rows, current, block_slots_);
      done.added += rows.size();
      clock_.Lap(PhaseClock::kSharedFold);
    }
    if (const RowSet rows = step.removed.SliceByPosition(done.removed, Crew::kMostRows);
        !rows.empty()) {
      if (!step.same_groups) LocateAndTouchBlock(rows, previous);
      TICKSET_RETURN_IF_ERROR(crew_->Remove(*step.selection, rows, previous, block_slots_));
      done.removed += rows.size();
      clock_.Lap(PhaseClock::kSharedFold);
    }
  }
  return absl::OkStatus();
}

// Making groups and touching them are for one thread only.
void Folder::LocateAndTouchBlock(const RowSet& rows, Columns columns) {
  block_slots_.resize(rows.size());
  const RowSet found = crew_->Find(rows, columns, absl::MakeSpan(block_slots_));
  clock_.Lap(PhaseClock::kLookUp);
  ForEachChunk(found, [&](RowKeys slots) {
    groups_.table.Locate(slots, places_);
    Touch();
  });
  for (size_t first = 0; first < rows.size(); first += kChunkRows) {
    if (block_slots_[first] != kNoSlot) {
      if (clock_.on()) Visit(absl::MakeSpan(block_slots_).subspan(first, kChunkRows));
      continue;
    }
    ForEachChunk(rows.SliceByPosition(first, kChunkRows), [&](RowKeys chunk) {
      chunk_.Start(chunk, columns);
      Locate(chunk.size());
      Touch();
      std::copy_n(places_.slots, places_.size, &block_slots_[first]);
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

void Folder::LocateKeys(const Batch& batch, absl::FunctionRef<void(RowKeys)> then) {
  std::vector<ColumnBuffer> scratch(groups_.plan.keys.size());
  std::vector<ColumnView> cells(scratch.size());
  ForEachChunk(batch.size(), [&](RowKeys rows) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = batch.columns()[i]->Read(rows, scratch[i]);
    groups_.index.FindOrAdd(cells, rows.size(), places_);
    then(rows);
  });
}

void Folder::AddGroups(const Batch& keys) {
  LocateKeys(keys, [](RowKeys) {});
}

void Folder::Merge(const Batch& states, absl::Span<ResultColumn* const> keeping) {
  // A byte of a saved state can stand for one entry of a multiset.
  constexpr uint64_t kExpansion = 16;
  keeping_ = keeping;
  ColumnBuffer scratch;
  LocateKeys(states, [&](RowKeys rows) {
    Touch();
    const ColumnView cells = states.columns().back()->Read(rows, scratch);
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string_view cell = cells.as<std::string_view>()[i];
      MergeState(groups_, cell, places_.slots[i], places_.records[i]);
      Charge(1, [&] { return kExpansion * cell.size(); });
    }
  });
}

// At worst each row makes a group and its copy, and is kept by every accumulator.
void Folder::Charge(size_t rows, absl::FunctionRef<uint64_t()> cell_bytes) {
  if (!groups_.account) return;
  constexpr uint64_t kEntryBytes = 32;
  groups_.account->Charge(2 * rows * groups_.plan.layout.stride() +
                          groups_.plan.accumulators.size() * (rows * kEntryBytes + cell_bytes()));
}

}  // namespace tickset
