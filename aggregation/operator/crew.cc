#include "tickset/aggregation/operator/crew.h"

#include <algorithm>
#include <utility>

#include "tickset/aggregation/operator/tally.h"

namespace tickset {

Crew::Crew(Groups& groups, const TableShape& source, const GroupBySpec& spec)
    : groups_(groups), source_(source), spec_(spec) {
  while (workers_.size() < spec.executor.threads) workers_.emplace_back(groups);
}

void Crew::Run(absl::FunctionRef<void(size_t)> task) {
  spec_.executor.run([&](size_t index) {
    try {
      task(index);
    } catch (...) {
      workers_[index].exception = std::current_exception();
    }
  });
  for (const Worker& worker : workers_) {
    if (worker.exception) std::rethrow_exception(worker.exception);
  }
}

std::vector<Batch> Crew::TallyApart(const RowSet& rows, Columns columns) {
  // Saving and merging a group's states costs about as much as folding this many rows.
  constexpr size_t kRowsPerMerge = 32;
  const size_t share = rows.size() / workers_.size() + 1;
  const size_t most_groups = share / kRowsPerMerge;
  if (groups_.table.records_in_use() > most_groups || !CanTally(groups_.plan)) return {};
  std::vector<GroupPlan> plans;
  while (plans.size() < workers_.size()) plans.push_back(GroupPlan::Make(source_, spec_).value());
  std::vector<std::optional<Batch>> tallies(workers_.size());
  Run([&](size_t index) {
    tallies[index] = Tally(std::move(plans[index]), rows.SliceByPosition(index * share, share),
                           columns, most_groups);
  });
  std::vector<Batch> states;
  for (std::optional<Batch>& tally : tallies) {
    if (!tally) return {};
    states.push_back(*std::move(tally));
  }
  return states;
}

RowSet Crew::Find(const RowSet& rows, Columns columns, absl::Span<Slot> slots) {
  const size_t share = (rows.size() / kChunkRows / workers_.size() + 1) * kChunkRows;
  std::vector<RowSet> found(workers_.size());
  Run([&](size_t index) {
    Worker& worker = workers_[index];
    worker.found.Reset(groups_.table.bound());
    size_t position = index * share;
    int misses_in_a_row = 0;
    ForEachChunk(rows.SliceByPosition(position, share), [&](RowKeys chunk) {
      const absl::Span<Slot> out = slots.subspan(position, chunk.size());
      position += chunk.size();
      worker.folder.Start(chunk, columns);
      // While the table is growing, looking would only be work done twice.
      if (misses_in_a_row < 8 &&
          groups_.index.FindAll(worker.folder.ReadKeys(), worker.keys, out)) {
        worker.found.AddKeys(out);
        misses_in_a_row = 0;
      } else {
        out[0] = kNoSlot;
        ++misses_in_a_row;
      }
    });
    found[index] = *worker.found.Build();
  });
  return RowSet::Union(found);
}

void Crew::ForOwnChunks(size_t index, const Selection& selection, const RowSet& rows,
                        Columns columns, absl::Span<const Slot> slots,
                        absl::FunctionRef<bool(Worker&, const Places&)> visit) {
  // Groups are dealt out in runs of 64, so that no two workers write to one cache line.
  const auto is_own = [index, count = workers_.size()](Slot slot) {
    return (uint64_t{slot / 64 * 0x9E3779B9U} * count) >> 32 == index;
  };
  Worker& worker = workers_[index];
  KeyReader reader(rows);
  RowKey keys[kChunkRows];
  Places places;
  while (!slots.empty()) {
    size_t own = 0;
    while (own < kChunkRows * 3 / 4 && !slots.empty()) {
      const size_t first = own;
      const size_t size = reader.Read({keys + first, kChunkRows - first});
      for (size_t i = 0; i < size; ++i) {
        keys[own] = keys[first + i];
        places.slots[own] = slots[i];
        own += is_own(slots[i]);
      }
      slots.remove_prefix(size);
    }
    if (own == 0) return;
    places.size = own;
    groups_.table.Fetch(places);
    worker.folder.Start({keys, own}, columns);
    worker.folder.Prepare(selection);
    if (!visit(worker, places)) return;
  }
}

void Crew::Add(const Selection& selection, const RowSet& rows, Columns columns,
               absl::Span<const Slot> slots) {
  Run([&](size_t index) {
    ForOwnChunks(index, selection, rows, columns, slots, [&](Worker& worker, const Places& places) {
      worker.folder.Add(selection, places);
      return true;
    });
  });
}

absl::Status Crew::Remove(const Selection& selection, const RowSet& rows, Columns columns,
                          absl::Span<const Slot> slots) {
  Run([&](size_t index) {
    workers_[index].chunks_done = 0;
    ForOwnChunks(index, selection, rows, columns, slots, [&](Worker& worker, const Places& places) {
      worker.status = worker.folder.Remove(selection, places);
      worker.chunks_done += worker.status.ok();
      return worker.status.ok();
    });
  });
  absl::Status status;
  for (Worker& worker : workers_) status.Update(std::exchange(worker.status, {}));
  for (size_t index = 0; !status.ok() && index < workers_.size(); ++index) {
    ForOwnChunks(index, selection, rows, columns, slots, [&](Worker& worker, const Places& places) {
      if (worker.chunks_done-- == 0) return false;
      worker.folder.Add(selection, places);
      return true;
    });
  }
  return status;
}

}  // namespace tickset
