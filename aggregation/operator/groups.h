#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "tickset/aggregation/aggregate_plan.h"
#include "tickset/aggregation/group_by.h"
#include "tickset/aggregation/operator/error_ledger.h"
#include "tickset/aggregation/operator/result_column.h"
#include "tickset/aggregation/storage/key_index.h"

namespace tickset {

// A GroupBySpec, resolved against its source. The first outputs are the keys.
struct GroupPlan : AggregatePlan {
  static absl::StatusOr<GroupPlan> Make(const TableShape& source, const GroupBySpec& spec);

  size_t source_columns = 0;
  uint32_t fingerprint = 0;                         // In each partial state.
  std::vector<size_t> key_columns;                  // In the source.
  std::vector<std::unique_ptr<StoredColumn>> keys;  // In the records.
};

// All that a group-by holds about its groups.
struct Groups {
  explicit Groups(GroupPlan made);
  Groups(const Groups&) = delete;

  // Ends the life of the last tick's update and previous cells.
  void Release();
  std::string DescribeKeyOf(Slot slot) const;
  std::vector<MemoryUse> Memory() const;

  const GroupPlan plan;
  SlotTable table;
  KeyIndex index;
  ErrorLedger errors;
  std::mutex errors_mutex;  // Held while several threads fold.
  std::optional<MemoryLimit::Account> account;
  TableShape shape;
  std::deque<ResultColumn> results;
  std::vector<const ColumnSource*> current;
  std::vector<const ColumnSource*> previous;
};

}  // namespace tickset
