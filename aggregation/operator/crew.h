#pragma once

#include <deque>
#include <exception>
#include <vector>

#include "tickset/aggregation/operator/chunk_folder.h"

namespace tickset {

// Shares the work on a block of rows between threads, with no locks on the way. They look up keys
// by taking a stretch of the rows each, and then fold by taking some of the groups each. Where
// rows are only added to few groups, each tallies a stretch instead.
class Crew {
 public:
  // Fewer rows do not repay the hand-over, and more would push their slots out of cache.
  static constexpr uint64_t kFewestRows = uint64_t{1} << 16;
  static constexpr uint64_t kMostRows = uint64_t{1} << 20;

  // `source` and `spec` are those of `groups`, and must outlive the crew.
  Crew(Groups& groups, const TableShape& source, const GroupBySpec& spec);

  // Partial states that together hold `rows`. None if merging them would take too long.
  std::vector<Batch> TallyApart(const RowSet& rows, Columns columns);

  // Fills in the slots of `rows` without changing anything, and returns the set of those. It skips
  // each chunk that has a new key, and leaves its first slot as kNoSlot.
  RowSet Find(const RowSet& rows, Columns columns, absl::Span<Slot> slots);

  // The slots must all be filled in and touched.
  void Add(const Selection& selection, const RowSet& rows, Columns columns,
           absl::Span<const Slot> slots);
  // Takes out all of the rows, or none.
  absl::Status Remove(const Selection& selection, const RowSet& rows, Columns columns,
                      absl::Span<const Slot> slots);

 private:
  struct alignas(128) Worker {
    explicit Worker(Groups& groups) : clock(groups.plan), folder(groups, clock) {}

    PhaseClock clock;  // Never started.
    ChunkFolder folder;
    KeyIndex::Prepared keys;
    BitmapRandomBuilder found{0};
    size_t chunks_done = 0;
    absl::Status status;
    std::exception_ptr exception;
  };

  // Calls `task` with each worker's index. Its exceptions never reach the executor's threads.
  void Run(absl::FunctionRef<void(size_t)> task);

  // Shows `visit` each chunk of the rows whose groups are this worker's, while it returns true.
  void ForOwnChunks(size_t index, const Selection& selection, const RowSet& rows, Columns columns,
                    absl::Span<const Slot> slots,
                    absl::FunctionRef<bool(Worker&, const Places&)> visit);

  Groups& groups_;
  const TableShape& source_;
  const GroupBySpec& spec_;
  std::deque<Worker> workers_;
};

}  // namespace tickset
