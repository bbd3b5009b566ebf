#pragma once

#include <numeric>
#include <vector>

#include "tickset/aggregation/column/column_source.h"

namespace tickset::io {

// The first `size` cells of a column, in one view. The source must outlive it.
class WholeColumn {
 public:
  WholeColumn(const ColumnSource& source, size_t size) {
    std::vector<RowKey> rows(size);
    std::iota(rows.begin(), rows.end(), 0);
    if (size > 0) view_ = source.Read(rows, scratch_);
  }

  const ColumnView& view() const { return view_; }

 private:
  ColumnBuffer scratch_;
  ColumnView view_;
};

}  // namespace tickset::io
