#pragma once

#include <cstddef>
#include <cstdint>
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

  size_t size = 0;
  // Under a null or an error, a number is arbitrary and a string_view is any readable one.
  const void* values = nullptr;
  // Null where every cell is a value.
  const CellState* states = nullptr;
  // One for each cell, read where the state is kError. Null where there is no such cell.
  const std::string* causes = nullptr;
};

}  // namespace tickset
