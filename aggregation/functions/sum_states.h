// Exact sums of numbers and of their products. A number is an int64_t, an Int128 or a double.
// Each state gives count(), is_finite(), non_finite(), exact() and leading(), as ExactSum does.
#pragma once

#include <array>
#include <cmath>

#include "tickset/aggregation/aggregate_plan.h"
#include "tickset/aggregation/exact/exact_sum.h"

namespace tickset::functions {

// Makes an accumulator of a sum that has `Put(sign, inputs...)`, which fails as Remove does.
template <typename Total>
struct Summed : Total {
  static constexpr History kHistory = History::kCopyState;

  [[gnu::always_inline]] void Add(auto... inputs) {
    this->Put(1, inputs...);
    this->CountIn();
  }
  [[gnu::always_inline]] bool Remove(auto... inputs) {
    if (this->count() == 0 || !this->Put(-1, inputs...)) return false;
    this->CountOut();
    return true;
  }
};

inline constexpr int kLowestDoubleBit = -1074;
inline constexpr int kEndDoubleBit = 1024;

template <typename Number, bool kAbsolute>
struct Total;

template <bool kAbsolute>
struct Total<double, kAbsolute> : ExactSum<2> {
  [[gnu::always_inline]] bool Put(int sign, double value) {
    return Add(kAbsolute ? std::fabs(value) : value, sign);
  }
  void Merge(StateReader& in) { ExactSum::Merge(in, kLowestDoubleBit, kEndDoubleBit); }
};

template <bool kAbsolute>
struct Total<Int128, kAbsolute> : ExactSum<4> {
  bool Put(int sign, Int128 value) {
    const bool negates = (kAbsolute && value < 0) != (sign < 0);
    Add({negates ? static_cast<Int128>(-static_cast<UInt128>(value)) : value});
    return true;
  }
  void Merge(StateReader& in) { ExactSum::Merge(in, 0, 128); }
};

template <bool kAbsolute>
struct Total<int64_t, kAbsolute> {
  bool Put(int sign, int64_t value) {
    const Int128 term = kAbsolute && value < 0 ? -Int128{value} : value;
    Set(sign < 0 ? total() - term : total() + term);
    return true;
  }
  void Set(Int128 sum) {
    low = static_cast<uint64_t>(sum);
    high = static_cast<int64_t>(sum >> 64);
  }
  void Save(StateWriter& out) const {
    out.PutUnsigned(rows);
    out.PutSigned(high);
    out.PutSigned(static_cast<int64_t>(low));
  }
  void Merge(StateReader& in) {
    const int64_t more_rows = in.TakeRows();
    const Int128 upper = in.TakeSigned();
    const Int128 more = upper << 64 | static_cast<uint64_t>(in.TakeSigned());
    const Int128 most = Int128{more_rows} << 63;
    if (!in.Require(more >= -most && more <= most)) return;
    Set(total() + more);
    rows += more_rows;
  }
  void CountIn() { ++rows; }
  void CountOut() { --rows; }

  int64_t count() const { return rows; }
  Int128 total() const { return Int128{high} << 64 | low; }
  static bool is_finite() { return true; }
  static double non_finite() { return 0; }
  ExactNumber exact() const { return ExactNumber(Term{total()}); }
  Leading leading() const { return Leading::Of(Term{total()}); }

  // In halves, since records are aligned to 8 bytes.
  uint64_t low;
  int64_t high;
  int64_t rows;
};

struct ProductTotal : ExactSum<4> {
  template <typename A, typename B>
  [[gnu::always_inline]] bool Put(int sign, A a, B b) {
    if (IsPlain(a) && IsPlain(b)) [[likely]] {
      PutProduct(sign, TermOf(a), TermOf(b));
      return true;
    }
    return PutSlowly(sign, a, b);
  }
  void Merge(StateReader& in) { ExactSum::Merge(in, 2 * kLowestDoubleBit, 2 * kEndDoubleBit); }

 private:
  // Whether a number is one term of 64 bits.
  static bool IsPlain(double number) { return std::isfinite(number); }
  static bool IsPlain(auto integer) { return static_cast<int64_t>(integer) == integer; }
  static Term TermOf(double number) { return Term::Of(number); }
  static Term TermOf(auto integer) { return {integer}; }

  static std::array<Term, 3> Split(auto number) {
    const auto [integer, exponent] = TermOf(number);
    if (IsPlain(integer)) return {{{integer, exponent}}};
    constexpr int64_t kLow62 = (int64_t{1} << 62) - 1;
    return {{{integer & kLow62, exponent},
             {integer >> 62 & kLow62, exponent + 62},
             {integer >> 124, exponent + 124}}};
  }

  [[gnu::always_inline]] void PutProduct(int sign, Term a, Term b) {
    const Int128 product =
        Int128{static_cast<int64_t>(a.integer)} * static_cast<int64_t>(b.integer);
    Add({sign < 0 ? -product : product, a.exponent + b.exponent});
  }

  [[gnu::noinline]] bool PutSlowly(int sign, auto a, auto b) {
    if (!std::isfinite(static_cast<double>(a)) || !std::isfinite(static_cast<double>(b))) {
      return AddNonFinite(static_cast<double>(a) * static_cast<double>(b), sign);
    }
    for (const Term x : Split(a)) {
      for (const Term y : Split(b)) PutProduct(sign, x, y);
    }
    return true;
  }
};

template <typename Number, bool kAbsolute = false>
using SumState = Summed<Total<Number, kAbsolute>>;
using ProductState = Summed<ProductTotal>;

}  // namespace tickset::functions
