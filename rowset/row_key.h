#pragma once

#include <cstdint>
#include <ostream>

#include "absl/status/status.h"

namespace tickset {

using RowKey = uint64_t;

inline constexpr RowKey kMaxRowKey = (RowKey{1} << 63) - 1;

// The keys from `first` to `last`, both included.
struct RowRange {
  RowKey first;
  RowKey last;

  uint64_t size() const { return last - first + 1; }
  bool valid() const { return first <= last && last <= kMaxRowKey; }

  friend bool operator==(RowRange, RowRange) = default;
};

// InvalidArgument if the range is reversed, OutOfRange if it passes kMaxRowKey.
absl::Status CheckRange(RowRange range);

// Prints "7" or "7-9".
std::ostream& operator<<(std::ostream& out, RowRange range);

}  // namespace tickset
