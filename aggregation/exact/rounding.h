// From exact numbers to doubles, with one rounding.
#pragma once

#include <bit>
#include <cstdint>

#include "tickset/aggregation/column/data_type.h"

namespace tickset {

// ±magnitude * 2^exponent, exactly.
struct Term {
  // Of a finite double.
  static Term Of(double value) {
    const auto bits = std::bit_cast<uint64_t>(value);
    const int biased = static_cast<int>(bits >> 52 & 0x7FF);
    const uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
    return {fraction | uint64_t{biased != 0} << 52, biased + (biased == 0) - 1075, bits >> 63 != 0};
  }
  static Term Of(Int128 value, int exponent = 0) {
    const auto sign = static_cast<UInt128>(value >> 127);
    return {(static_cast<UInt128>(value) ^ sign) - sign, exponent, value < 0};
  }

  UInt128 magnitude;
  int exponent;
  bool negative;
};

// The first 127 bits of a number. The last of them is also set if any later one is, which is all
// that rounding needs to know about the rest. Equal numbers give equal bits.
class Leading {
 public:
  explicit Leading(Term term, bool inexact = false) : negative_(term.negative) {
    const auto high = static_cast<uint64_t>(term.magnitude >> 64);
    const int zeros = high != 0 ? std::countl_zero(high)
                                : 64 + std::countl_zero(static_cast<uint64_t>(term.magnitude) | 1);
    const UInt128 full = term.magnitude << zeros;
    bits_ = full >> 1 | (full & 1) | UInt128{inexact};
    exponent_ = term.exponent - zeros + 1;
  }

  bool is_zero() const { return bits_ >> 64 == 0; }
  double sign() const { return is_zero() ? 0 : negative_ ? -1 : 1; }

  // To nearest even. Zero is +0.0, and a number beyond the doubles is an infinity.
  double Round() const {
    const int scale = exponent_ + 64;
    if (scale < -1022 || scale > 1023) [[unlikely]] {
      return RoundExtreme();
    }
    const int64_t sign = -int64_t{negative_};
    return static_cast<double>((Top63() ^ sign) - sign) *
           std::bit_cast<double>(static_cast<uint64_t>(scale + 1023) << 52);
  }

  // Rounds as the exact quotient does if `divisor`, which is not zero, has up to 63 bits. With
  // more, the quotient is off by under 2^-61 of itself.
  Leading DividedBy(const Leading& divisor) const {
    // Even, so that our last bit can neither change the quotient nor leave no remainder.
    const uint64_t denominator = static_cast<uint64_t>(divisor.bits_ >> 64) << 1;
    const auto quotient = static_cast<uint64_t>(bits_ / denominator);
    const bool inexact = static_cast<uint64_t>(bits_) != quotient * denominator;
    return Leading({quotient, exponent_ - divisor.exponent_ - 63, negative_ != divisor.negative_},
                   inexact);
  }

  // Of the magnitude, within one ulp. It is finite wherever the true root is.
  double SquareRoot() const;

 private:
  int64_t Top63() const {
    return static_cast<int64_t>(bits_ >> 64) | int64_t{static_cast<uint64_t>(bits_) != 0};
  }
  double RoundExtreme() const;

  UInt128 bits_;
  int exponent_;
  bool negative_;
};

}  // namespace tickset
