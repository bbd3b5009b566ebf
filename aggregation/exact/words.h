// Integers as arrays of words, low word first. Where a size is a constant, these unroll.
#pragma once

#include <cstdint>

#include "tickset/aggregation/exact/rounding.h"

namespace tickset::words {

// Negates in two's complement if `negate`.
inline void Copy(const uint64_t* from, int size, bool negate, uint64_t* to) {
  const uint64_t flip = -uint64_t{negate};
  uint64_t carry = negate;
#pragma GCC unroll 4
  for (int i = 0; i < size; ++i) {
    to[i] = (from[i] ^ flip) + carry;
    carry = to[i] < carry;
  }
}

// `product` has `a_size + b_size` words, unless `a_size` is zero.
inline void Multiply(const uint64_t* a, int a_size, const uint64_t* b, int b_size,
                     uint64_t* product) {
#pragma GCC unroll 2
  for (int i = 0; i < a_size; ++i) {
    uint64_t carry = 0;
#pragma GCC unroll 4
    for (int j = 0; j < b_size; ++j) {
      const UInt128 part = UInt128{a[i]} * b[j];
      const uint64_t earlier = i == 0 ? 0 : product[i + j];
      const uint64_t low = static_cast<uint64_t>(part) + carry;
      product[i + j] = low + earlier;
      carry = static_cast<uint64_t>(part >> 64) + (low < carry) + (product[i + j] < earlier);
    }
    product[i + b_size] = carry;
  }
}

// Adds with carry in and out, and no branch.
inline uint64_t AddCarrying(uint64_t a, uint64_t b, uint64_t& carry) {
  const uint64_t partial = a + b;
  const uint64_t sum = partial + carry;
  carry = uint64_t{partial < a} + uint64_t{sum < partial};
  return sum;
}

// Of ±magnitude * 2^exponent.
inline Leading LeadingOf(const uint64_t* magnitude, int size, int exponent, bool negative) {
  while (size > 0 && magnitude[size - 1] == 0) --size;
  const auto from_top = [=](int i) { return size > i ? magnitude[size - 1 - i] : 0; };
  bool inexact = false;
  for (int i = 0; i < size - 3 && !inexact; ++i) inexact = magnitude[i] != 0;
  return {negative, from_top(0), from_top(1), from_top(2), exponent + 64 * (size - 3), inexact};
}

}  // namespace tickset::words
