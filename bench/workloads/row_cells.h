#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

#include "tickset/bench/workloads/workload.h"

namespace tickset::bench {

// A row before it is written out: its key cells follow from `group`, and its values from `draw`.
struct RowSeed {
  uint64_t id = 0;
  uint32_t group = 0;
  uint32_t draw = 0;
};

// Gives rows the cells of a workload's table: `id`, then the keys, then the values.
class RowCells {
 public:
  RowCells(const Workload& workload, uint64_t seed);

  const Schema& schema() const { return schema_; }
  size_t key_count() const { return key_count_; }

  // Equal strings share their bytes, which belong to this object.
  Batch Write(absl::Span<const RowSeed> rows) const;

 private:
  void AddKeyFields(uint64_t groups);
  void WriteKeys(absl::Span<const RowSeed> rows, absl::Span<ColumnBuffer> out) const;
  void WriteValues(absl::Span<const RowSeed> rows, const Field& field, ColumnBuffer& out) const;
  std::string MakeText(uint64_t number, size_t length) const;
  uint64_t Scatter(uint64_t number) const;

  KeyShape key_;
  ValueShape value_;
  uint64_t salt_;
  Schema schema_;
  size_t key_count_ = 0;
  std::vector<std::string> texts_;
};

}  // namespace tickset::bench
