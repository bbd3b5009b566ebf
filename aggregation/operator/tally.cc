#include "tickset/aggregation/operator/tally.h"

#include <algorithm>
#include <utility>

#include "tickset/aggregation/operator/chunk_folder.h"
#include "tickset/aggregation/operator/partial_states.h"

namespace tickset {

bool CanTally(const GroupPlan& plan) {
  return std::ranges::all_of(
             plan.accumulators,
             [](const Accumulator& accumulator) { return accumulator.merge != nullptr; }) &&
         std::ranges::all_of(plan.outputs, [](const Output& output) {
           return output.history == History::kCopyState;
         });
}

std::optional<Batch> Tally(GroupPlan plan, const RowSet& rows, Columns columns,
                           size_t most_groups) {
  Groups groups(std::move(plan));
  PhaseClock clock(groups.plan);
  ChunkFolder folder(groups, clock);
  const Selection everything = Selection::All(groups.plan);
  KeyReader reader(rows);
  RowKey chunk[kChunkRows];
  Places places;
  while (const size_t size = reader.Read(absl::MakeSpan(chunk))) {
    folder.Start({chunk, size}, columns);
    groups.index.FindOrAdd(folder.ReadKeys(), size, places);
    if (groups.table.records_in_use() > most_groups) return std::nullopt;
    folder.Prepare(everything);
    folder.Add(everything, places);
  }
  groups.table.Publish();
  absl::StatusOr<Batch> states = SaveStates(groups);
  return states.ok() ? std::optional(*std::move(states)) : std::nullopt;
}

}  // namespace tickset
