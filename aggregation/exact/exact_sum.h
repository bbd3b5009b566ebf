#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "tickset/aggregation/exact/exact_number.h"
#include "tickset/aggregation/exact/words.h"
#include "tickset/aggregation/state_codec.h"

namespace tickset {

// A count, and a sum that is never rounded, so that subtracting a value leaves no trace of it.
//
// The sum is an integer of `kWords` words times a power of two: a window that slides to where the
// values are. Only a sum that does not fit any such window, or has met a NaN or an infinity, moves
// to the heap, where it spans every exponent. Two words suit doubles, and four their products.
template <int kWords>
class ExactSum {
 public:
  ExactSum() = default;
  ExactSum(const ExactSum& other) : window_(other.window_), tally_(other.tally_) {
    if (is_wide()) [[unlikely]] {
      CloneWide();
    }
  }
  ExactSum& operator=(const ExactSum&) = delete;
  ~ExactSum() {
    if (is_wide()) [[unlikely]] {
      Reset();
    }
  }

  bool is_wide() const { return (tally_ & kWideMark) == kWideMark; }
  int64_t count() const { return tally_ >> kBaseBits; }
  void CountIn() { tally_ += int64_t{1} << kBaseBits; }
  // Call it after subtracting. The last value takes any heap storage with it.
  void CountOut() {
    tally_ -= int64_t{1} << kBaseBits;
    if (tally_ == kWideMark) [[unlikely]] {
      Reset();
    }
  }

  // Any double. A `sign` of -1 takes back an earlier Add of the same value, and fails for a NaN or
  // an infinity that is not there.
  [[gnu::always_inline]] bool Add(double value, int sign)
    requires(kWords == 2)
  {
    const auto bits = std::bit_cast<int64_t>(value);
    const int64_t unless_zero = -int64_t{static_cast<uint64_t>(bits) << 1 != 0};
    // Bases are kept such that subnormals, infinities and NaNs never fall within kMaxShift.
    const uint64_t shift = ((bits >> 52 & 0x7FF) - 1075 - base()) & unless_zero;
    const int64_t magnitude = ((bits & ((int64_t{1} << 52) - 1)) | int64_t{1} << 52) & unless_zero;
    const int64_t flip = (bits ^ sign) >> 63;
    if (shift > kMaxShift || !HasHeadroom()) [[unlikely]] {
      return AddSlowly(value, sign);
    }
    const Int128 term = Int128{(magnitude ^ flip) - flip} * (int64_t{1} << shift);
    const auto low = static_cast<uint64_t>(term);
    window_[0] += low;
    window_[1] += static_cast<uint64_t>(term >> 64) + (window_[0] < low);
    return true;
  }

  [[gnu::always_inline]] void Add(Term term)
    requires(kWords == 4)
  {
    const auto low = static_cast<uint64_t>(term.integer);
    const auto high = static_cast<int64_t>(term.integer >> 64);
    const uint32_t shift = (term.exponent - base()) & -int{(low | high) != 0};
    if (shift > kMaxShift || !HasHeadroom()) [[unlikely]] {
      return AddSlowly(term.integer, term.exponent);
    }
    const int bits = static_cast<int>(shift % 64);
    const uint64_t sign = high >> 63;
    const uint64_t parts[] = {0, low << bits, ShiftedUp(high, low, bits),
                              ShiftedUp(sign, high, bits), sign};
    const uint64_t* addend = parts + 1 - shift / 64;
    uint64_t carry = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) window_[i] = words::AddCarrying(window_[i], addend[i], carry);
  }

  bool AddNonFinite(double value, int sign);

  void Save(StateWriter& out) const;
  // The saved sum must be of terms whose bits lie from 2^lowest_bit up to below 2^end_bit.
  void Merge(StateReader& in, int lowest_bit, int end_bit);

  bool is_finite() const { return !is_wide() || WideNonFinite() == 0; }
  // What IEEE addition gives, where a NaN or an infinity is among the values.
  double non_finite() const { return WideNonFinite(); }

  // The rest are of the finite values.
  ExactNumber exact() const;

  Leading leading() const {
    if (is_wide()) return WideLeading();
    if constexpr (kWords == 2)
      return Leading::Of({Int128{int64_t(window_[1])} << 64 | window_[0], base()});
    return words::LeadingOf(Magnitude().data(), kWords, base(), is_negative());
  }

  // As leading().Round(). In a window of two words, one addition of two exact parts rounds it.
  double Round() const {
    if (kWords != 2 || is_wide() || base() < -1022) [[unlikely]] {
      return RoundSlowly();
    }
    const auto high = static_cast<int64_t>(window_[1]);
    const uint64_t low = window_[0];
    if (static_cast<uint64_t>((high >> 42) + 1) <= 1) {
      const auto upper = static_cast<double>(static_cast<int64_t>(ShiftedUp(high, low, 11)));
      const auto lower = static_cast<double>(static_cast<int64_t>(low << 11 >> 11));
      return (upper * 0x1p53 + lower) * PowerOfTwo(base());
    }
    // The bits that do not fit are too low to matter, but for whether any is set.
    const auto middle = static_cast<int64_t>(ShiftedUp(high, low, 54) >> 11 | (low << 43 != 0));
    return (static_cast<double>(high >> 10) * 0x1p74 + static_cast<double>(middle) * 0x1p21) *
           PowerOfTwo(base());
  }

  // Of the count times this sum of squares, less the square of `sum`.
  Leading Spread(const ExactSum<2>& sum) const
    requires(kWords == 4)
  {
    if (is_wide() || base() != 2 * sum.base()) return SpreadOf(exact(), sum.exact(), count());
    const auto rows = static_cast<uint64_t>(count());
    const std::array<uint64_t, 2> root = sum.Magnitude();
    uint64_t spread[5];
    uint64_t square[5] = {};
    words::Multiply(&rows, 1, window_.data(), 4, spread);
    words::Multiply(root.data(), 2, root.data(), 2, square);
    uint64_t carry = 1;
#pragma GCC unroll 5
    for (int i = 0; i < 5; ++i) spread[i] = words::AddCarrying(spread[i], ~square[i], carry);
    return words::LeadingOf(spread, 5, base(), /*negative=*/false);
  }
  template <typename Sum>
  Leading Spread(const Sum& sum) const
    requires(!std::is_base_of_v<ExactSum<2>, Sum>)
  {
    return SpreadOf(exact(), sum.exact(), count());
  }

  size_t HeapBytes() const;
  void PrefetchHeap() const {
    if (is_wide()) [[unlikely]] {
      PrefetchWide();
    }
  }

 private:
  template <int>
  friend class ExactSum;
  struct Wide;

  static constexpr int kBaseBits = 16;
  static constexpr int kBaseBias = 1 << (kBaseBits - 2);
  static constexpr int kWideMark = (1 << kBaseBits) - 1;
  // How far above the base a term's last bit may lie.
  static constexpr uint32_t kMaxShift = kWords == 2 ? 62 : 125;
  // At first the window takes doubles from 2^-24 to 2^39, or products of two such.
  static constexpr int kFirstBase = -76 * kWords / 2;

  static Leading SpreadOf(const ExactNumber& squares, const ExactNumber& sum, int64_t count) {
    return (ExactNumber(Term{count}) * squares - sum * sum).leading();
  }

  int base() const { return static_cast<int>(tally_ & kWideMark) - kBaseBias; }
  Wide* wide() const { return std::bit_cast<Wide*>(window_[0]); }
  bool is_negative() const { return window_.back() >> 63 != 0; }
  // Whether any term within kMaxShift can be added without overflow.
  bool HasHeadroom() const { return (window_.back() + (uint64_t{1} << 62)) >> 63 == 0; }
  std::array<uint64_t, kWords> Magnitude() const {
    std::array<uint64_t, kWords> magnitude;
    words::Copy(window_.data(), kWords, is_negative(), magnitude.data());
    return magnitude;
  }

  bool AddSlowly(double value, int sign);
  void AddSlowly(Int128 integer, int exponent);
  void AddExactly(const ExactNumber& number);
  bool Slide(const ExactNumber& sum, int term_exponent);
  void Widen(const ExactNumber& sum);
  void CloneWide();
  void PrefetchWide() const;
  void Reset();
  double RoundSlowly() const;
  Leading WideLeading() const;
  double WideNonFinite() const;

  std::array<uint64_t, kWords> window_ = {};  // Two's complement; or else the Wide, and zeros.
  int64_t tally_ = kFirstBase + kBaseBias;    // The count, above the window's biased exponent.
};

}  // namespace tickset
