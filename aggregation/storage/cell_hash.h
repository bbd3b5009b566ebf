// Hashing and equality of key cells.
//
// Most string keys are short and of mixed lengths, and general routines spend their time on those
// in mispredicted branches. So from 8 to 48 bytes, a string is read as six overlapping words
// instead.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "absl/hash/hash.h"

#include "tickset/aggregation/column/column_view.h"
#include "tickset/aggregation/column/data_type.h"

namespace tickset {

inline uint64_t Mix(uint64_t a, uint64_t b = 0x9E3779B97F4A7C15) {
  const UInt128 product = UInt128{a} * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

namespace internal {

inline bool IsSixWords(std::string_view bytes) { return bytes.size() - 8 <= 40; }

inline uint64_t WordOf(std::string_view bytes, size_t index) {
  return LoadCell<uint64_t>(bytes.data() + std::min(8 * index, bytes.size() - 8), 0);
}

// All bytes of a string shorter than 8, which with its size tell it from any other.
inline uint64_t ShortWordOf(std::string_view bytes) {
  const char* data = bytes.data();
  const size_t size = bytes.size();
  if (size >= 4)
    return uint64_t{LoadCell<uint32_t>(data, 0)} << 32 | LoadCell<uint32_t>(data + size - 4, 0);
  if (size == 0) return 0;
  return LoadCell<uint8_t>(data, 0) << 16 | LoadCell<uint8_t>(data, size / 2) << 8 |
         LoadCell<uint8_t>(data, size - 1);
}

}  // namespace internal

// Folds `cell` into `hash`, which must start from a secret seed.
template <typename Cell>
[[gnu::always_inline]] inline uint64_t HashInto(uint64_t hash, Cell cell) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    if (cell.size() < 8) return Mix(hash ^ internal::ShortWordOf(cell)) + cell.size();
    if (!internal::IsSixWords(cell)) return Mix(hash ^ absl::Hash<std::string_view>()(cell));
    uint64_t sum = cell.size();
#pragma GCC unroll 3
    for (size_t i = 0; i < 6; i += 2) {
      const uint64_t mask = Mix(hash + i);
      sum += Mix(internal::WordOf(cell, i) ^ mask, internal::WordOf(cell, i + 1) ^ hash);
    }
    return sum;
  } else if constexpr (std::is_same_v<Cell, UInt128>) {
    return Mix(Mix(hash ^ static_cast<uint64_t>(cell)) ^ static_cast<uint64_t>(cell >> 64));
  } else {
    return Mix(hash ^ cell);
  }
}

template <typename Cell>
[[gnu::always_inline]] inline bool SameCell(Cell a, Cell b) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    if (a.size() != b.size()) return false;
    if (a.size() < 8) return internal::ShortWordOf(a) == internal::ShortWordOf(b);
    if (internal::IsSixWords(a)) {
      uint64_t unlike = 0;
#pragma GCC unroll 6
      for (size_t i = 0; i < 6; ++i) unlike |= internal::WordOf(a, i) ^ internal::WordOf(b, i);
      return unlike == 0;
    }
  }
  return a == b;
}

}  // namespace tickset
