#include "tickset/engine/verify/exact_number.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tickset::verify {
namespace {

using Digits = std::vector<uint32_t>;

Digits Trimmed(Digits digits) {
  while (!digits.empty() && digits.back() == 0) digits.pop_back();
  return digits;
}

int64_t DigitAt(const Digits& digits, size_t i) { return i < digits.size() ? digits[i] : 0; }

int BitLength(const Digits& digits) {
  return static_cast<int>(digits.size()) * 32 - std::countl_zero(digits.back());
}

bool Less(const Digits& a, const Digits& b) {
  if (a.size() != b.size()) return a.size() < b.size();
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

// a + sign * b, which must not be negative.
Digits Add(const Digits& a, int sign, const Digits& b) {
  Digits sum(std::max(a.size(), b.size()) + 1);
  int64_t carry = 0;
  for (size_t i = 0; i < sum.size(); ++i) {
    carry += DigitAt(a, i) + sign * DigitAt(b, i);
    sum[i] = static_cast<uint32_t>(carry);
    carry >>= 32;
  }
  return Trimmed(std::move(sum));
}

Digits Multiply(const Digits& a, const Digits& b) {
  Digits product(a.size() + b.size());
  for (size_t i = 0; i < a.size(); ++i) {
    uint64_t carry = 0;
    for (size_t j = 0; j < b.size(); ++j) {
      carry += uint64_t{a[i]} * b[j] + product[i + j];
      product[i + j] = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    product[i + b.size()] = static_cast<uint32_t>(carry);
  }
  return Trimmed(std::move(product));
}

Digits ShiftLeft(const Digits& digits, int bits) {
  if (bits <= 0 || digits.empty()) return digits;
  Digits shifted = Multiply({uint32_t{1} << (bits % 32)}, digits);
  shifted.insert(shifted.begin(), bits / 32, 0);
  return shifted;
}

}  // namespace

ExactNumber::ExactNumber(bool negative, Digits digits, int exponent)
    : negative_(negative), digits_(std::move(digits)), exponent_(exponent) {}

ExactNumber ExactNumber::FromInteger(Int128 value) {
  Digits digits;
  const auto bits = static_cast<UInt128>(value);
  for (UInt128 rest = value < 0 ? -bits : bits; rest != 0; rest >>= 32) {
    digits.push_back(static_cast<uint32_t>(rest));
  }
  return {value < 0, std::move(digits), 0};
}

ExactNumber ExactNumber::FromDouble(double finite_value) {
  int exponent = 0;
  const double fraction = std::frexp(finite_value, &exponent);
  ExactNumber number = FromInteger(static_cast<int64_t>(std::ldexp(fraction, 53)));
  number.exponent_ = exponent - 53;
  return number;
}

ExactNumber ExactNumber::Abs() const { return {false, digits_, exponent_}; }

Int128 ExactNumber::Floor() const {
  UInt128 whole = 0;
  bool has_fraction = false;
  for (int bit = 0; bit < static_cast<int>(digits_.size()) * 32; ++bit) {
    if ((digits_[bit / 32] >> (bit % 32) & 1) == 0) continue;
    if (bit + exponent_ < 0) {
      has_fraction = true;
    } else {
      whole |= UInt128{1} << (bit + exponent_);
    }
  }
  return static_cast<Int128>(negative_ ? -whole - (has_fraction ? 1 : 0) : whole);
}

ExactNumber operator+(const ExactNumber& a, const ExactNumber& b) {
  const int exponent = std::min(a.exponent_, b.exponent_);
  const Digits x = ShiftLeft(a.digits_, a.exponent_ - exponent);
  const Digits y = ShiftLeft(b.digits_, b.exponent_ - exponent);
  const int sign = a.negative_ == b.negative_ ? 1 : -1;
  if (Less(x, y)) return {b.negative_, Add(y, sign, x), exponent};
  return {a.negative_, Add(x, sign, y), exponent};
}

ExactNumber operator-(const ExactNumber& a, ExactNumber b) {
  b.negative_ = !b.negative_;
  return a + b;
}

ExactNumber operator*(const ExactNumber& a, const ExactNumber& b) {
  return {a.negative_ != b.negative_, Multiply(a.digits_, b.digits_), a.exponent_ + b.exponent_};
}

// Long division in base two, of operands lined up at their top bits.
ExactNumber::Truncated ExactNumber::DivideMagnitudes(const ExactNumber& a, const ExactNumber& b) {
  constexpr int kBits = 62;
  const int lead = BitLength(a.digits_) - BitLength(b.digits_);
  Digits remainder = ShiftLeft(a.digits_, -lead);
  const Digits divisor = ShiftLeft(b.digits_, lead);
  uint64_t bits = 0;
  for (int i = 0; i < kBits; ++i) {
    bits *= 2;
    if (!Less(remainder, divisor)) {
      remainder = Add(remainder, -1, divisor);
      ++bits;
    }
    remainder = Add(remainder, 1, remainder);
  }
  return {bits | (remainder.empty() ? 0 : 1), a.exponent_ - b.exponent_ + lead - (kBits - 1)};
}

double Quotient(const ExactNumber& a, const ExactNumber& b) {
  if (a.sign() == 0) return 0;
  const auto [bits, exponent] = ExactNumber::DivideMagnitudes(a, b);
  // strtod rounds once, also to a subnormal, where ldexp of a converted integer would round twice.
  const std::string text = absl::StrCat("0x", absl::Hex(bits), "p", exponent);
  const double magnitude = std::strtod(text.c_str(), nullptr);
  return a.sign() == b.sign() || magnitude == 0 ? magnitude : -magnitude;
}

double RootOfQuotient(const ExactNumber& a, const ExactNumber& b) {
  if (a.sign() == 0) return 0;
  const auto [bits, exponent] = ExactNumber::DivideMagnitudes(a, b);
  const int odd = exponent & 1;
  return std::ldexp(std::sqrt(static_cast<double>(bits << odd)), (exponent - odd) / 2);
}

}  // namespace tickset::verify
