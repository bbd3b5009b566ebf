#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "tickset/bench/workloads/row_cells.h"
#include "tickset/bench/workloads/workload.h"

namespace tickset::bench {

enum class Change : uint8_t { kAdd, kModify, kRemove };

// Lines of one tick. No id appears twice in a tick, so their order does not matter.
struct TickLines {
  uint64_t tick = 0;      // The load is tick 0.
  bool ends_tick = true;  // Only the load comes in several pieces.
  std::vector<Change> changes;
  // Whole rows, also for a modify, and as they last were for a remove. Ids count up from 0 and are
  // never used again, so they serve as row keys too. Strings last as long as the generator.
  Batch cells;
};

// A workload's log. The same workload and seed give the same log. It keeps 16 bytes a live row.
class Generator {
 public:
  Generator(Workload workload, uint64_t seed);

  const Workload& workload() const { return workload_; }
  // `id`, then the keys, then the values.
  const Schema& schema() const { return cells_.schema(); }
  std::vector<std::string> keys() const;
  // The positions in the schema of the cells that a modify changes.
  std::vector<size_t> modified_columns() const;
  // No id reaches this.
  uint64_t id_limit() const;

  // Nothing after the last tick.
  std::optional<TickLines> Next();

 private:
  uint64_t Below(uint64_t limit);
  uint32_t PickGroup(uint64_t id);
  RowSeed NewRow();
  Change PickChange(uint64_t line);
  RowSeed TakeLiveRow();
  void Modify(RowSeed& row);
  TickLines NextOfLoad();
  TickLines NextTick();

  Workload workload_;
  RowCells cells_;
  std::mt19937_64 random_;
  std::deque<RowSeed> live_;
  uint64_t next_id_ = 0;
  uint64_t loaded_ = 0;
  uint64_t tick_ = 0;
};

}  // namespace tickset::bench
