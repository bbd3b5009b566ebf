#include "tickset/aggregation/exact/rounding.h"

#include <algorithm>
#include <cmath>

namespace tickset {

double Leading::RoundExtreme() const {
  // Subnormals have fewer bits, so round by hand to those there are; scaling is then exact.
  const int dropped = std::max(127 - 53, -1074 - exponent_);
  if (dropped > 127) return 0.0;
  auto kept = static_cast<uint64_t>(bits_ >> dropped);
  const UInt128 rest = bits_ - (UInt128{kept} << dropped);
  const UInt128 half = UInt128{1} << (dropped - 1);
  kept += rest > half || (rest == half && kept % 2 == 1);
  const double magnitude = std::ldexp(static_cast<double>(kept), exponent_ + dropped);
  return negative_ && kept != 0 ? -magnitude : magnitude;
}

double Leading::SquareRoot() const {
  const int exponent = exponent_ + 64;
  const double root = std::sqrt(static_cast<double>(Top63()) * (1 + (exponent & 1)));
  const int half = exponent >> 1;
  if (half < -1022 || half > 1023) return std::ldexp(root, half);
  return root * std::bit_cast<double>(static_cast<uint64_t>(half + 1023) << 52);
}

}  // namespace tickset
