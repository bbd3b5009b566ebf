#include "tickset/aggregation/exact/exact_sum.h"

#include <cmath>
#include <limits>

namespace tickset {

template <int kWords>
struct ExactSum<kWords>::Wide {
  // From below the last bit of the least term, to a count's worth above the greatest.
  static constexpr int kBase = -1088 * kWords / 2;
  static constexpr int kSize = -2 * kBase / 64 + 1;

  void Add(Int128 integer, int exponent) {
    const int first = (exponent - kBase) / 64;
    const int bits = (exponent - kBase) % 64;
    const auto low = static_cast<uint64_t>(integer);
    const auto high = static_cast<uint64_t>(integer >> 64);
    const uint64_t sign = -(high >> 63);
    const uint64_t parts[] = {low << bits, ShiftedUp(high, low, bits), ShiftedUp(sign, high, bits)};
    uint64_t carry = 0;
    for (int i = 0; i < 3; ++i)
      value[first + i] = words::AddCarrying(value[first + i], parts[i], carry);
    for (int i = first + 3; i < kSize && sign + carry != 0; ++i) {
      value[i] = words::AddCarrying(value[i], sign, carry);
    }
  }

  auto NonFiniteCounts() { return std::array{&nans, &positive_infinities, &negative_infinities}; }

  int64_t nans = 0;
  int64_t positive_infinities = 0;
  int64_t negative_infinities = 0;
  uint64_t value[kSize];
};

template <int kWords>
bool ExactSum<kWords>::AddNonFinite(double value, int sign) {
  if (!is_wide()) Widen(exact());
  Wide& sum = *wide();
  int64_t& count = std::isnan(value) ? sum.nans
                   : value > 0       ? sum.positive_infinities
                                     : sum.negative_infinities;
  if (count + sign < 0) return false;
  count += sign;
  return true;
}

template <int kWords>
bool ExactSum<kWords>::AddSlowly(double value, int sign) {
  if (!std::isfinite(value)) return AddNonFinite(value, sign);
  const Term term = Term::Of(sign < 0 ? -value : value);
  AddSlowly(term.integer, term.exponent);
  return true;
}

template <int kWords>
void ExactSum<kWords>::AddSlowly(Int128 integer, int exponent) {
  if (integer == 0) return;
  if (is_wide()) return wide()->Add(integer, exponent);
  const ExactNumber sum = exact() + ExactNumber({integer, exponent});
  if (!Slide(sum, exponent)) Widen(sum);
}

template <int kWords>
void ExactSum<kWords>::AddExactly(const ExactNumber& number) {
  const ExactNumber sum = exact() + number;
  if (is_wide()) {
    sum.ToWords(absl::MakeSpan(wide()->value), Wide::kBase);
  } else if (!Slide(sum, number.lowest_bit())) {
    Widen(sum);
  }
}

// The count; whether any value is not finite, and then how many of each kind; and the number of
// words in the sum of the others, then their exponent and the words.
template <int kWords>
void ExactSum<kWords>::Save(StateWriter& out) const {
  out.PutUnsigned(count());
  out.PutUnsigned(!is_finite());
  if (!is_finite()) {
    for (const int64_t* rows : wide()->NonFiniteCounts()) out.PutUnsigned(*rows);
  }
  const ExactNumber sum = exact();
  const size_t size = sum.is_zero() ? 0 : (sum.end_bit() - sum.lowest_bit()) / 64 + 1;
  out.PutUnsigned(size);
  if (size == 0) return;
  uint64_t integer[Wide::kSize];
  sum.ToWords({integer, size}, sum.lowest_bit());
  out.PutSigned(sum.lowest_bit());
  for (size_t i = 0; i < size; ++i) out.PutSigned(static_cast<int64_t>(integer[i]));
}

template <int kWords>
void ExactSum<kWords>::Merge(StateReader& in, int lowest_bit, int end_bit) {
  const int64_t rows = in.TakeRows();
  if (in.TakeUnsigned(rows > 0) != 0) {
    if (!is_wide()) Widen(exact());
    for (int64_t* count : wide()->NonFiniteCounts()) *count += in.TakeUnsigned(rows);
  }
  tally_ += rows << kBaseBits;
  const size_t size = in.TakeUnsigned(rows > 0 ? Wide::kSize : 0);
  if (size == 0) return;
  const int64_t exponent = in.TakeSigned();
  uint64_t integer[Wide::kSize];
  for (size_t i = 0; i < size; ++i) integer[i] = in.TakeSigned();
  const int most = end_bit + std::bit_width(static_cast<uint64_t>(rows));
  if (!in.Require(exponent >= lowest_bit && exponent < most)) return;
  const ExactNumber sum(absl::MakeConstSpan(integer, size), static_cast<int>(exponent));
  if (in.Require(!sum.is_zero() && sum.end_bit() <= most)) AddExactly(sum);
}

// Moves the window to where it holds `sum` and takes more terms like the last on the fast path.
template <int kWords>
bool ExactSum<kWords>::Slide(const ExactNumber& sum, int term_exponent) {
  const int max_shift = kMaxShift;
  // Chosen so that the base of a sum of squares tends to be twice that of the sum, as Spread likes.
  int base = ((term_exponent / (kWords / 2) - max_shift / (kWords / 2) / 3) & -8) * (kWords / 2);
  if (!sum.is_zero()) base = std::min(base, sum.lowest_bit());
  if (kWords == 2) base = std::clamp(base, -1074, 971 - max_shift);
  if (term_exponent - base > max_shift || !sum.ToWords(absl::MakeSpan(window_), base)) return false;
  tally_ = (tally_ & ~int64_t{kWideMark}) | (base + kBaseBias);
  return true;
}

template <int kWords>
void ExactSum<kWords>::Widen(const ExactNumber& sum) {
  auto* widened = new Wide;
  sum.ToWords(absl::MakeSpan(widened->value), Wide::kBase);
  window_ = {std::bit_cast<uint64_t>(widened)};
  tally_ |= kWideMark;
}

template <int kWords>
void ExactSum<kWords>::CloneWide() {
  window_[0] = std::bit_cast<uint64_t>(new Wide(*wide()));
}

template <int kWords>
void ExactSum<kWords>::PrefetchWide() const {
  const auto* bytes = reinterpret_cast<const char*>(wide());
  for (size_t at = 0; at < sizeof(Wide) + 48; at += 64) __builtin_prefetch(bytes + at);
}

template <int kWords>
void ExactSum<kWords>::Reset() {
  delete wide();
  window_ = {};
  tally_ = kFirstBase + kBaseBias;
}

template <int kWords>
double ExactSum<kWords>::RoundSlowly() const {
  return leading().Round();
}

// Reads only the top words, and as many of the rest as it takes to find one that is not zero.
template <int kWords>
Leading ExactSum<kWords>::WideLeading() const {
  const uint64_t* value = wide()->value;
  const uint64_t sign = -(value[Wide::kSize - 1] >> 63);
  int top = Wide::kSize - 2;
  while (top > 2 && value[top] == sign) --top;
  int low = top - 3;
  while (low >= 0 && value[low] == 0) --low;
  // The lowest word stands for all that lie below it.
  const uint64_t head[] = {low >= 0, value[top - 2], value[top - 1], value[top], value[top + 1]};
  uint64_t magnitude[5];
  words::Copy(head, 5, sign != 0, magnitude);
  return words::LeadingOf(magnitude, 5, Wide::kBase + 64 * (top - 3), sign != 0);
}

// Zero if all values are finite.
template <int kWords>
double ExactSum<kWords>::WideNonFinite() const {
  using Limits = std::numeric_limits<double>;
  const bool up = wide()->positive_infinities != 0;
  const bool down = wide()->negative_infinities != 0;
  if (wide()->nans != 0 || (up && down)) return Limits::quiet_NaN();
  if (up || down) return up ? Limits::infinity() : -Limits::infinity();
  return 0;
}

template <int kWords>
ExactNumber ExactSum<kWords>::exact() const {
  return is_wide() ? ExactNumber(wide()->value, Wide::kBase) : ExactNumber(window_, base());
}

template <int kWords>
size_t ExactSum<kWords>::HeapBytes() const {
  return is_wide() ? sizeof(Wide) : 0;
}

template class ExactSum<2>;
template class ExactSum<4>;

}  // namespace tickset
