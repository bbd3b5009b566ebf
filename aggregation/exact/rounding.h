// From exact numbers to doubles, with one rounding.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "tickset/aggregation/column/data_type.h"

namespace tickset {

// Shifts across two words by 0 to 63 bits. A 128-bit shift by a variable amount costs far more.
inline uint64_t ShiftedUp(uint64_t high, uint64_t low, int bits) {
  return high << bits | low >> 1 >> (63 - bits);
}

// For an exponent of a normal double.
inline double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// integer * 2^exponent, exactly.
struct Term {
  // Of a finite double.
  static Term Of(double value) {
    const auto bits = std::bit_cast<int64_t>(value);
    const int biased = static_cast<int>(bits >> 52 & 0x7FF);
    const int64_t magnitude = (bits & ((int64_t{1} << 52) - 1)) | int64_t{biased != 0} << 52;
    return {(magnitude ^ bits >> 63) - (bits >> 63), biased + (biased == 0) - 1075};
  }

  Int128 integer = 0;
  int exponent = 0;
};

// The first 127 bits of a number. The last of them is also set if any later one is, which is all
// that rounding needs to know about the rest. Equal numbers give equal bits.
class Leading {
 public:
  // Of ±(words, high first) * 2^exponent, plus a little if `inexact`. `high` is zero only if all
  // are.
  Leading(bool negative, uint64_t high, uint64_t middle, uint64_t low, int exponent, bool inexact)
      : negative_(negative) {
    const int zeros = std::countl_zero(high | 1);
    const uint64_t first = ShiftedUp(high, middle, zeros);
    const uint64_t second = ShiftedUp(middle, low, zeros);
    high_ = first >> 1;
    low_ =
        first << 63 | second >> 1 | (second & 1) | uint64_t{low << zeros != 0} | uint64_t{inexact};
    exponent_ = exponent + 65 - zeros;
  }

  static Leading Of(Term term) {
    const auto sign = static_cast<UInt128>(term.integer >> 127);
    const UInt128 magnitude = (static_cast<UInt128>(term.integer) ^ sign) - sign;
    const auto high = static_cast<uint64_t>(magnitude >> 64);
    const auto low = static_cast<uint64_t>(magnitude);
    const uint64_t is_short = -uint64_t{high == 0};
    return {term.integer < 0,
            high | (low & is_short),
            low & ~is_short,
            0,
            term.exponent - 64 - static_cast<int>(is_short & 64),
            false};
  }
  // Of a number that is not negative.
  static Leading Of(uint64_t count) { return {false, count, 0, 0, -128, false}; }

  bool is_zero() const { return high_ == 0; }
  double sign() const { return is_zero() ? 0 : negative_ ? -1 : 1; }

  // The magnitude lies from the bound with `above` 0 up to that with 1.
  Term Bound(int above) const {
    return {static_cast<Int128>((UInt128{high_} << 64 | low_) >> 1) + (above & low_),
            exponent_ + 1};
  }

  // To nearest even. Zero is +0.0, and a number beyond the doubles is an infinity.
  double Round() const {
    const int scale = exponent_ + 64;
    if (scale < -1022 || scale > 1023) [[unlikely]] {
      return RoundExtreme(Top63(), scale, negative_);
    }
    const int64_t sign = -int64_t{negative_};
    return static_cast<double>((Top63() ^ sign) - sign) * PowerOfTwo(scale);
  }

  // Rounds as the exact quotient does if `divisor`, which is not zero, has up to 63 bits. With
  // more, the quotient is off by under 2^-61 of itself.
  Leading DividedBy(const Leading& divisor) const {
    // Even, so that our last bit can neither change the quotient nor leave no remainder.
    const uint64_t denominator = divisor.high_ << 1;
    const auto quotient = static_cast<uint64_t>((UInt128{high_} << 64 | low_) / denominator);
    Leading result = *this;
    const uint64_t carried = quotient >> 63;
    result.high_ = quotient >> carried;
    result.low_ = (quotient & carried) | uint64_t{low_ != quotient * denominator};
    result.exponent_ = exponent_ - divisor.exponent_ - 127 + static_cast<int>(carried);
    result.negative_ = negative_ != divisor.negative_;
    return result;
  }

  // Of the magnitude, within one ulp. It is finite wherever the true root is.
  double SquareRoot() const {
    const int scale = exponent_ + 64;
    const double root = std::sqrt(static_cast<double>(Top63()) * (1 + (scale & 1)));
    const int half = scale >> 1;
    return half < -1022 || half > 1023 ? std::ldexp(root, half) : root * PowerOfTwo(half);
  }

 private:
  int64_t Top63() const { return static_cast<int64_t>(high_) | int64_t{low_ != 0}; }
  static double RoundExtreme(uint64_t top63, int scale, bool negative);

  uint64_t high_;
  uint64_t low_;
  int exponent_;
  bool negative_;
};

}  // namespace tickset
