#include "tickset/aggregation/exact/rounding.h"

#include <algorithm>

namespace tickset {

// Subnormals have fewer bits, so it rounds by hand to those there are. Scaling is then exact.
double Leading::RoundExtreme(uint64_t top63, int scale, bool negative) {
  const int dropped = std::max(63 - 53, -1074 - scale);
  if (dropped > 63) return 0.0;
  uint64_t kept = top63 >> dropped;
  const uint64_t rest = top63 - (kept << dropped);
  const uint64_t half = uint64_t{1} << (dropped - 1);
  kept += rest > half || (rest == half && kept % 2 == 1);
  const double magnitude = std::ldexp(static_cast<double>(kept), scale + dropped);
  return negative && kept != 0 ? -magnitude : magnitude;
}

}  // namespace tickset
