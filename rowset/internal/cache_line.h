#pragma once

#include <cstdint>

namespace tickset::internal {

inline constexpr uint32_t kLineWords = 8;

// The first word at or after `words` that starts a cache line.
template <typename Word>
Word* AtCacheLine(Word* words) {
  return words + -reinterpret_cast<uintptr_t>(words) / 8 % kLineWords;
}

}  // namespace tickset::internal
