#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace tickset {

// kError is a value that could not be computed. It has a cause, and taints what depends on it.
enum class CellState : uint8_t { kValue, kNull, kError };

// Borrowed cells of one column, in the one form that kernels read: a plain array of the type's
// cells (data_type.h), whatever encoding they arrived in.
struct ColumnView {
  template <typename T>
  const T* as() const {
    return static_cast<const T*>(values);
  }
  CellState state(size_t i) const { return states == nullptr ? CellState::kValue : states[i]; }
  bool has_value(size_t i) const { return state(i) == CellState::kValue; }
  bool may_have_errors() const { return causes != nullptr; }

  // `count` cells from `offset` on, each `width` bytes wide.
  ColumnView Slice(size_t offset, size_t count, size_t width) const {
    return {count, as<std::byte>() + offset * width, states == nullptr ? nullptr : states + offset,
            causes == nullptr ? nullptr : causes + offset};
  }

  size_t size = 0;
  // Under a null or an error, a number is arbitrary and a string_view is any readable one.
  const void* values = nullptr;
  // Null where every cell is a value.
  const CellState* states = nullptr;
  // One for each cell, read where the state is kError. Null where there is no such cell.
  const std::string* causes = nullptr;
};

// Reads an element that may be unaligned, or of another type of the same width.
template <typename Cell>
Cell LoadCell(const void* cells, size_t index) {
  Cell cell;
  std::memcpy(&cell, static_cast<const std::byte*>(cells) + index * sizeof(Cell), sizeof(Cell));
  return cell;
}

}  // namespace tickset
