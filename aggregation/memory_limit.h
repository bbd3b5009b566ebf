#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <new>
#include <vector>

#include "absl/status/status.h"

#include "tickset/aggregation/column/column_view.h"
#include "tickset/aggregation/column/data_type.h"
#include "tickset/aggregation/counters.h"

namespace tickset {

// The most that the tables which share it may hold together. They must not tick at once.
//
// Measuring a table can cost O(groups), so it is done only once enough rows have come to have used
// up the room that was left. A tick can therefore pass the limit by about a sixteenth.
class MemoryLimit {
 public:
  using Measure = std::function<std::vector<MemoryUse>()>;

  // Thrown within a tick, and turned into its result.
  struct Exceeded : std::bad_alloc {
    absl::Status status;
  };

  // One table's part in a limit.
  class Account {
   public:
    Account(std::shared_ptr<MemoryLimit> limit, Measure measure);
    Account(const Account&) = delete;
    ~Account() { limit_->tables_.erase(table_); }

    // The table may have grown by about this much.
    void Charge(uint64_t bytes) const { limit_->Charge(bytes); }

   private:
    std::shared_ptr<MemoryLimit> limit_;
    std::list<Measure>::iterator table_;
  };

  explicit MemoryLimit(uint64_t bytes) : bytes_(bytes) {}

 private:
  void Charge(uint64_t bytes);

  uint64_t bytes_;
  uint64_t allowance_ = 0;  // Until the tables are next measured.
  std::list<Measure> tables_;
};

// What these cells take, with any text that they point to.
uint64_t CellBytes(const DataType& type, const ColumnView& cells);

}  // namespace tickset
