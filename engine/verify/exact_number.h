#pragma once

#include <cstdint>
#include <vector>

#include "tickset/aggregation/column/data_type.h"

namespace tickset::verify {

// An integer of any size times a power of two, in schoolbook arithmetic. Nothing rounds but the
// functions that return a double.
class ExactNumber {
 public:
  ExactNumber() = default;
  static ExactNumber FromInteger(Int128 value);
  static ExactNumber FromDouble(double finite_value);

  int sign() const { return digits_.empty() ? 0 : negative_ ? -1 : 1; }
  ExactNumber Abs() const;
  // The greatest integer that is not above this, which must fit.
  Int128 Floor() const;

  friend ExactNumber operator+(const ExactNumber& a, const ExactNumber& b);
  friend ExactNumber operator-(const ExactNumber& a, ExactNumber b);
  friend ExactNumber operator*(const ExactNumber& a, const ExactNumber& b);
  friend bool operator<(const ExactNumber& a, const ExactNumber& b) { return (a - b).sign() < 0; }

  // The double nearest to a / b, ties to even. A zero is positive. `b` must not be zero.
  friend double Quotient(const ExactNumber& a, const ExactNumber& b);
  // Within one ulp, even where the quotient itself would overflow.
  friend double RootOfQuotient(const ExactNumber& a, const ExactNumber& b);

 private:
  using Digits = std::vector<uint32_t>;

  // bits * 2^exponent, with the lowest bit set if anything was cut off.
  struct Truncated {
    uint64_t bits;
    int exponent;
  };

  ExactNumber(bool negative, Digits digits, int exponent);
  static Truncated DivideMagnitudes(const ExactNumber& a, const ExactNumber& b);

  bool negative_ = false;
  Digits digits_;  // Least significant first, without leading zeros.
  int exponent_ = 0;
};

}  // namespace tickset::verify
