// How an operator gets at cells that somebody else owns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "absl/types/span.h"

#include "tickset/aggregation/column/column_buffer.h"
#include "tickset/rowset/row_set.h"

namespace tickset {

// Strictly ascending row keys, at least one.
using RowKeys = absl::Span<const RowKey>;

inline bool IsContiguous(RowKeys rows) { return rows.back() - rows.front() + 1 == rows.size(); }

// The cells of one column at one moment, addressed by row key.
class ColumnSource {
 public:
  static constexpr uint64_t kUnbounded = std::numeric_limits<uint64_t>::max();

  virtual ~ColumnSource() = default;

  const DataType& type() const { return type_; }
  // Only keys below this can be read. Operators check it before they change anything.
  uint64_t extent() const { return extent_; }

  // The cells of `rows`: borrowed where the source can lend them, or else gathered into `scratch`.
  // Valid until the source or `scratch` changes.
  ColumnView Read(RowKeys rows, ColumnBuffer& scratch) const {
    scratch.Reset(type_);
    return Fetch(rows, scratch);
  }

 protected:
  explicit ColumnSource(DataType type, uint64_t extent = kUnbounded)
      : type_(std::move(type)), extent_(extent) {}

 private:
  // `scratch` is empty and of this column's type. A cell that cannot be had is put in error.
  virtual ColumnView Fetch(RowKeys rows, ColumnBuffer& scratch) const = 0;

  DataType type_;
  uint64_t extent_;
};

// One source for each field of a schema.
using Columns = absl::Span<const ColumnSource* const>;

// A borrowed array indexed by row key.
class ArrayColumn : public ColumnSource {
 public:
  ArrayColumn(DataType type, ColumnView cells)
      : ColumnSource(std::move(type), cells.size), cells_(cells) {}

  // `values` is any contiguous container of the type's cells. One of another width has no extent,
  // so it is refused rather than misread. `states` marks nulls; errors need a view with causes.
  template <typename Container>
  ArrayColumn(const DataType& type, const Container& values, const CellState* states = nullptr)
      : ArrayColumn(type, {sizeof(*values.data()) == type.width() ? values.size() : 0,
                           values.data(), states}) {}

 private:
  ColumnView Fetch(RowKeys rows, ColumnBuffer& scratch) const override;

  ColumnView cells_;
};

// A column whose cells a function supplies, by appending one to `out` for each of `rows`.
class CallbackColumn : public ColumnSource {
 public:
  using Callback = std::function<void(RowKeys rows, ColumnBuffer& out)>;

  CallbackColumn(DataType type, Callback callback)
      : ColumnSource(std::move(type)), callback_(std::move(callback)) {}

 private:
  ColumnView Fetch(RowKeys rows, ColumnBuffer& scratch) const override;

  Callback callback_;
};

// Rows that operators take at a time: enough to hide memory latency, few enough to stay in cache.
inline constexpr size_t kChunkRows = 512;

// Calls `visit(RowKeys)` for each chunk of `rows`, in order.
template <typename Visitor>
void ForEachChunk(const RowSet& rows, Visitor&& visit) {
  RowKey keys[kChunkRows];
  KeyReader reader(rows);
  while (const size_t size = reader.Read(absl::MakeSpan(keys))) visit(RowKeys(keys, size));
}

// The same for the rows from 0 up to `size`.
template <typename Visitor>
void ForEachChunk(size_t size, Visitor&& visit) {
  RowKey keys[kChunkRows];
  for (size_t first = 0; first < size; first += kChunkRows) {
    const size_t count = std::min(kChunkRows, size - first);
    std::iota(keys, keys + count, first);
    visit(RowKeys(keys, count));
  }
}

// Appends to `out` a copy of the cells of `rows`.
void CopyCells(const ColumnSource& source, const RowSet& rows, ColumnBuffer& out);

}  // namespace tickset
