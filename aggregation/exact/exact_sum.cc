#include "tickset/aggregation/exact/exact_sum.h"

#include <cmath>
#include <limits>

namespace tickset {

template <int kWords>
struct ExactSum<kWords>::Wide {
  // From below the last bit of the least term, to a count's worth above the greatest.
  static constexpr int kBase = -1088 * kWords / 2;
  static constexpr int kSize = -2 * kBase / 64 + 1;

  void Add(Term term) {
    const int bit = term.exponent - kBase;
    const UInt128 low = term.magnitude << (bit % 64);
    const uint64_t parts[] = {static_cast<uint64_t>(low), static_cast<uint64_t>(low >> 64),
                              static_cast<uint64_t>(term.magnitude >> 64 >> (64 - bit % 64))};
    const Int128 sign = term.negative ? -1 : 1;
    Int128 carry = 0;
    for (int i = bit / 64, part = 0; i < kSize && (part < 3 || carry != 0); ++i, carry >>= 64) {
      carry += words[i] + (part < 3 ? sign * parts[part++] : 0);
      words[i] = static_cast<uint64_t>(carry);
    }
  }

  int64_t nans = 0;
  int64_t positive_infinities = 0;
  int64_t negative_infinities = 0;
  uint64_t words[kSize];
};

template <int kWords>
void ExactSum<kWords>::AddNonFinite(double value, int sign) {
  if (!is_wide()) Widen(exact());
  Wide& sum = *wide();
  (std::isnan(value) ? sum.nans
   : value > 0       ? sum.positive_infinities
                     : sum.negative_infinities) += sign;
}

template <int kWords>
void ExactSum<kWords>::AddSlowly(double value, int sign) {
  if (!std::isfinite(value)) return AddNonFinite(value, sign);
  AddSlowly(Term::Of(sign < 0 ? -value : value));
}

template <int kWords>
void ExactSum<kWords>::AddSlowly(Term term) {
  if (term.magnitude == 0) return;
  if (is_wide()) return wide()->Add(term);
  const ExactNumber sum = exact() + ExactNumber(term);
  if (!Slide(sum, term.exponent)) Widen(sum);
}

// Moves the window to where it holds `sum` and takes more terms like the last on the fast path.
template <int kWords>
bool ExactSum<kWords>::Slide(const ExactNumber& sum, int term_exponent) {
  const int max_shift = kMaxShift;
  int base = term_exponent - max_shift / 3;
  if (!sum.is_zero()) base = std::min(base, sum.lowest_bit());
  if (kWords == 2) base = std::clamp(base, -1074, 971 - max_shift);
  if (term_exponent - base > max_shift || !sum.ToWords(absl::MakeSpan(window_), base)) return false;
  tally_ = (tally_ & ~int64_t{kWideMark}) | (base + kBaseBias);
  return true;
}

template <int kWords>
void ExactSum<kWords>::Widen(const ExactNumber& sum) {
  auto* widened = new Wide;
  sum.ToWords(absl::MakeSpan(widened->words), Wide::kBase);
  window_ = {std::bit_cast<uint64_t>(widened)};
  tally_ |= kWideMark;
}

template <int kWords>
void ExactSum<kWords>::CloneWide() {
  window_[0] = std::bit_cast<uint64_t>(new Wide(*wide()));
}

template <int kWords>
void ExactSum<kWords>::Reset() {
  delete wide();
  window_ = {};
  tally_ = kFirstBase + kBaseBias;
}

template <int kWords>
std::optional<double> ExactSum<kWords>::WideNonFinite() const {
  using Limits = std::numeric_limits<double>;
  const bool up = wide()->positive_infinities != 0;
  const bool down = wide()->negative_infinities != 0;
  if (wide()->nans != 0 || (up && down)) return Limits::quiet_NaN();
  if (up || down) return up ? Limits::infinity() : -Limits::infinity();
  return std::nullopt;
}

template <int kWords>
ExactNumber ExactSum<kWords>::exact() const {
  return is_wide() ? ExactNumber(wide()->words, Wide::kBase) : ExactNumber(window_, base());
}

template <int kWords>
size_t ExactSum<kWords>::HeapBytes() const {
  return is_wide() ? sizeof(Wide) : 0;
}

template class ExactSum<2>;
template class ExactSum<4>;

}  // namespace tickset
