// Exact sums of numbers and of their products. A number is an int64_t, an Int128 or a double.
// Each state gives count(), non_finite(), exact() and leading(), as ExactSum does.
#pragma once

#include <cmath>
#include <optional>

#include "tickset/aggregation/aggregate_plan.h"
#include "tickset/aggregation/exact/exact_sum.h"

namespace tickset::functions {

// Makes an accumulator of a sum that has `Put(sign, inputs...)`.
template <typename Total>
struct Summed : Total {
  static constexpr History kHistory = History::kCopyState;

  void Add(auto... inputs) {
    this->Put(1, inputs...);
    this->CountIn();
  }
  bool Remove(auto... inputs) {
    if (this->count() == 0) return false;
    this->Put(-1, inputs...);
    this->CountOut();
    return true;
  }
};

template <typename Number, bool kAbsolute>
struct Total;

template <bool kAbsolute>
struct Total<double, kAbsolute> : ExactSum<2> {
  void Put(int sign, double value) { Add(kAbsolute ? std::fabs(value) : value, sign); }
};

template <bool kAbsolute>
struct Total<Int128, kAbsolute> : ExactSum<4> {
  void Put(int sign, Int128 value) {
    Term term = Term::Of(value);
    term.negative = (term.negative && !kAbsolute) != (sign < 0);
    Add(term);
  }
};

template <bool kAbsolute>
struct Total<int64_t, kAbsolute> {
  void Put(int sign, int64_t value) {
    const Int128 term = kAbsolute && value < 0 ? -Int128{value} : value;
    const Int128 sum = sign < 0 ? total() - term : total() + term;
    low = static_cast<uint64_t>(sum);
    high = static_cast<int64_t>(sum >> 64);
  }
  void CountIn() { ++rows; }
  void CountOut() { --rows; }

  int64_t count() const { return rows; }
  Int128 total() const { return Int128{high} << 64 | low; }
  static std::optional<double> non_finite() { return std::nullopt; }
  ExactNumber exact() const { return ExactNumber(Term::Of(total())); }
  Leading leading() const { return Leading(Term::Of(total())); }

  // In halves, since records are aligned to 8 bytes.
  uint64_t low;
  int64_t high;
  int64_t rows;
};

// Calls `visit(Term)` for terms of up to 64 bits that add up to a finite `number`.
template <typename Number, typename Visitor>
void ForEachFactor(Number number, Visitor visit) {
  const Term term =
      Term::Of(std::conditional_t<std::is_integral_v<Number>, Int128, Number>{number});
  visit(Term{static_cast<uint64_t>(term.magnitude), term.exponent, term.negative});
  if (sizeof(Number) > sizeof(uint64_t) && term.magnitude >> 64 != 0) {
    visit(Term{term.magnitude >> 64, 64, term.negative});
  }
}

struct ProductTotal : ExactSum<4> {
  template <typename A, typename B>
  void Put(int sign, A a, B b) {
    if (!IsFinite(a) || !IsFinite(b)) [[unlikely]] {
      return AddNonFinite(static_cast<double>(a) * static_cast<double>(b), sign);
    }
    ForEachFactor(a, [&](Term x) {
      ForEachFactor(b, [&](Term y) {
        Add({x.magnitude * y.magnitude, x.exponent + y.exponent,
             (x.negative != y.negative) != (sign < 0)});
      });
    });
  }

  static bool IsFinite(double number) { return std::isfinite(number); }
  static bool IsFinite(auto) { return true; }
};

template <typename Number, bool kAbsolute = false>
using SumState = Summed<Total<Number, kAbsolute>>;
using ProductState = Summed<ProductTotal>;

}  // namespace tickset::functions
