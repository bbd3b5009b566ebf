#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/types/span.h"

#include "tickset/aggregation/exact/rounding.h"

namespace tickset {

// A binary fraction on the stack, for turning exact sums into results. It has room for the square
// of any sum of doubles, times a count; nothing checks for more.
class ExactNumber {
 public:
  explicit ExactNumber(Term term);
  // `integer` is in two's complement, low word first.
  ExactNumber(absl::Span<const uint64_t> integer, int exponent);
  ExactNumber(const ExactNumber& other)
      : size_(other.size_), exponent_(other.exponent_), negative_(other.negative_) {
    std::copy_n(other.words_, size_, words_);
  }

  bool is_zero() const { return size_ == 0; }
  Leading leading() const;
  // The exponent of the lowest set bit, of a number that is not zero.
  int lowest_bit() const { return exponent_ + std::countr_zero(words_[0]); }
  // The same, of the lowest bit above the magnitude.
  int end_bit() const { return exponent_ + 64 * size_ - std::countl_zero(words_[size_ - 1]); }

  // Writes the two's complement integer that gives this number when scaled by 2^exponent. Returns
  // false, and writes nothing, if there is none or if it and its negation do not both fit.
  bool ToWords(absl::Span<uint64_t> out, int exponent) const;

  ExactNumber operator+(const ExactNumber& other) const { return Plus(other, other.negative_); }
  ExactNumber operator-(const ExactNumber& other) const { return Plus(other, !other.negative_); }
  ExactNumber operator*(const ExactNumber& other) const;

 private:
  static constexpr int kMaxWords = 80;

  ExactNumber(int size, int exponent, bool negative)
      : size_(size), exponent_(exponent), negative_(negative) {}

  ExactNumber Plus(const ExactNumber& other, bool other_negative) const;
  // The 64 bits of the magnitude from this exponent up.
  uint64_t WordAt(int exponent) const;
  void Trim();

  int size_;  // The first and last words are not zero.
  int exponent_;
  bool negative_;
  uint64_t words_[kMaxWords];
};

}  // namespace tickset
