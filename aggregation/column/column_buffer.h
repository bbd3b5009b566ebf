#pragma once

#include <cassert>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tickset/aggregation/column/column_view.h"
#include "tickset/aggregation/column/data_type.h"

namespace tickset {

// Owned cells of one column. Reset keeps the storage, so a reused buffer does not allocate.
// `T` is always the C++ type of the column's cells, or another of the same width.
class ColumnBuffer {
 public:
  ColumnBuffer() = default;
  explicit ColumnBuffer(const DataType& type) { Reset(type); }

  void Reset(const DataType& type);

  bool Holds(const DataType& type) const {
    return width_ == type.width() && holds_bytes_ == type.is_bytes();
  }
  size_t size() const { return size_; }
  // Valid until the next change. It survives a move of the buffer.
  ColumnView view() const {
    return {size_, cells_.get(), states_.empty() ? nullptr : states_.data(),
            causes_.empty() ? nullptr : causes_.data()};
  }

  // Adds `count` cells for the caller to fill. A string_view put there stays borrowed.
  template <typename T>
  T* Extend(size_t count) {
    assert(sizeof(T) == width_);
    return reinterpret_cast<T*>(ExtendCells(count));
  }
  // A number of the wrong width, such as an int for a BIGINT, becomes a cell in error.
  template <typename T>
    requires(std::is_arithmetic_v<T> || std::is_same_v<T, Int128>)
  void Append(T value) {
    if (sizeof(T) != width_ || holds_bytes_) [[unlikely]] {
      return AppendError(kWrongType);
    }
    *Extend<T>(1) = value;
  }
  // These copy the bytes that they are given.
  void Append(std::string_view bytes);
  void Append(const ColumnView& cells);

  void AppendNull();
  void AppendError(std::string_view cause);
  void SetError(size_t index, std::string_view cause);
  // Makes the last `count` cells, just added by Extend, null or in error where `from[row(i)]` is.
  template <typename RowOf>
  void CopyStates(const ColumnView& from, size_t count, RowOf row) {
    if (from.states == nullptr) return;
    const size_t start = size_ - count;
    CellState* states = mutable_states() + start;
    for (size_t i = 0; i < count; ++i) states[i] = from.states[row(i)];
    if (from.causes == nullptr) return;
    for (size_t i = 0; i < count; ++i) {
      if (states[i] == CellState::kError) SetError(start + i, from.causes[row(i)]);
    }
  }
  // The states of all cells so far, for the caller to mark nulls in.
  CellState* mutable_states();

 private:
  static constexpr char kWrongType[] = "a cell of the wrong C++ type was given for its column";

  std::byte* ExtendCells(size_t count) {
    if ((size_ + count) * width_ > capacity_bytes_) Reserve(size_ + count);
    if (!states_.empty()) states_.resize(size_ + count);
    if (!causes_.empty()) causes_.resize(size_ + count);
    size_ += count;
    return cells_.get() + (size_ - count) * width_;
  }
  void Reserve(size_t cells);
  std::string_view Keep(std::string_view bytes);

  size_t width_ = 0;
  bool holds_bytes_ = false;
  size_t size_ = 0;
  size_t capacity_bytes_ = 0;
  std::unique_ptr<std::byte[]> cells_;
  std::vector<CellState> states_;
  std::vector<std::string> causes_;
  // Blocks never grow past their first capacity, so the bytes in them stay put.
  std::vector<std::vector<char>> byte_blocks_;
};

// Appends `from[row(i)]` for each i below `count`. Bytes stay borrowed.
template <typename RowOf>
void Gather(const DataType& type, const ColumnView& from, size_t count, RowOf row,
            ColumnBuffer& out) {
  VisitCellWidth(type, [&]<typename Cell>(Cell) {
    Cell* to = out.Extend<Cell>(count);
    const void* cells = from.values;
    for (size_t i = 0; i < count; ++i) to[i] = LoadCell<Cell>(cells, row(i));
  });
  out.CopyStates(from, count, row);
}

}  // namespace tickset
