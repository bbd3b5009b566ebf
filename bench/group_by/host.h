#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "tickset/aggregation/ticking_table.h"
#include "tickset/bench/workloads/generator.h"

namespace tickset::bench {

// The owner of the rows on the operator route: plain arrays indexed by row key, with a second copy
// of each column that modifies change. None of its work is timed.
class Host {
 public:
  explicit Host(const Generator& generator);

  // Writes the current cells. After the tick's last lines, update() describes it.
  void Stage(const TickLines& lines);
  // Brings the previous cells up to date.
  void EndTick();

  const Update& update() const { return update_; }
  Columns columns(Moment moment) const { return sources_[static_cast<int>(moment)]; }
  template <typename T>
  const T* cells(size_t column, Moment moment) const {
    return reinterpret_cast<const T*>(array(column, moment).cells.get());
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::byte[], Free>;
  struct Array {
    Memory cells;
    Memory states;  // Only for a column with nulls.
    std::unique_ptr<ArrayColumn> source;
  };

  static Memory Allocate(size_t bytes);
  Array MakeArray(const DataType& type, bool has_nulls) const;
  void MakeArrays(const Batch& first_lines);
  const Array& array(size_t column, Moment moment) const;

  uint64_t row_limit_;
  std::vector<size_t> modified_columns_;
  std::vector<Array> current_;
  std::vector<std::optional<Array>> previous_;
  std::array<std::vector<const ColumnSource*>, 2> sources_;  // By Moment.
  std::array<std::vector<RowKey>, 3> staged_rows_;           // By Change.
  Update update_;
};

}  // namespace tickset::bench
