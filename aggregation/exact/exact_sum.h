#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "tickset/aggregation/exact/exact_number.h"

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

  int64_t count() const { return tally_ >> kBaseBits; }
  void CountIn() { tally_ += int64_t{1} << kBaseBits; }
  // Call it after subtracting. The last value takes any heap storage with it.
  void CountOut() {
    tally_ -= int64_t{1} << kBaseBits;
    if (is_wide() && count() == 0) [[unlikely]] {
      Reset();
    }
  }

  // Any double. A `sign` of -1 takes back an earlier Add of the same value.
  void Add(double value, int sign)
    requires(kWords == 2)
  {
    const auto bits = std::bit_cast<uint64_t>(value);
    const bool is_zero = bits << 1 == 0;
    // Bases are kept such that subnormals, infinities and NaNs never fall within kMaxShift.
    const uint32_t shift = is_zero ? 0 : static_cast<int>(bits >> 52 & 0x7FF) - 1075 - base();
    const int64_t flip = (static_cast<int64_t>(bits) ^ sign) >> 63;
    const int64_t magnitude = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{!is_zero} << 52;
    Int128 sum;
    if (shift > kMaxShift ||
        __builtin_add_overflow(Pair(0), Int128{(magnitude ^ flip) - flip} * (int64_t{1} << shift),
                               &sum)) [[unlikely]] {
      return AddSlowly(value, sign);
    }
    SetPair(0, sum);
  }

  void Add(Term term)
    requires(kWords == 4)
  {
    const uint32_t shift = term.magnitude == 0 ? 0 : term.exponent - base();
    const auto headroom = static_cast<uint64_t>((static_cast<int64_t>(window_[3]) >> 62) + 1);
    if (shift > kMaxShift || headroom > 1) [[unlikely]] {
      return AddSlowly(term);
    }
    const auto flip = static_cast<UInt128>(-Int128{term.negative});
    const UInt128 low = (term.magnitude << shift) ^ flip;
    const UInt128 high = (term.magnitude >> 1 >> (127 - shift)) ^ flip;
    // Subtracting is adding the complement and one.
    UInt128 sum;
    bool carry = __builtin_add_overflow(static_cast<UInt128>(Pair(0)), low, &sum);
    carry |= __builtin_add_overflow(sum, UInt128{term.negative}, &sum);
    SetPair(0, sum);
    SetPair(2, Pair(2) + high + carry);
  }

  void AddNonFinite(double value, int sign);

  // What IEEE addition gives, if a NaN or an infinity is among the values.
  std::optional<double> non_finite() const { return is_wide() ? WideNonFinite() : std::nullopt; }

  // Of the finite values.
  ExactNumber exact() const;
  Leading leading() const {
    if (kWords == 2 && !is_wide()) return Leading(Term::Of(Pair(0), base()));
    return exact().leading();
  }

  size_t HeapBytes() const;

 private:
  struct Wide;

  static constexpr int kBaseBits = 16;
  static constexpr int kBaseBias = 1 << (kBaseBits - 2);
  static constexpr int kWideMark = (1 << kBaseBits) - 1;
  // How far above the base a term's last bit may lie.
  static constexpr uint32_t kMaxShift = kWords == 2 ? 62 : 125;
  // At first the window takes doubles from 2^-24 to 2^39, or products of two such.
  static constexpr int kFirstBase = -76 * kWords / 2;

  int base() const { return static_cast<int>(tally_ & kWideMark) - kBaseBias; }
  bool is_wide() const { return (tally_ & kWideMark) == kWideMark; }
  Wide* wide() const { return std::bit_cast<Wide*>(window_[0]); }
  Int128 Pair(int i) const {
    return static_cast<Int128>(UInt128{window_[i + 1]} << 64 | window_[i]);
  }
  void SetPair(int i, UInt128 pair) {
    window_[i] = static_cast<uint64_t>(pair);
    window_[i + 1] = static_cast<uint64_t>(pair >> 64);
  }

  void AddSlowly(double value, int sign);
  void AddSlowly(Term term);
  bool Slide(const ExactNumber& sum, int term_exponent);
  void Widen(const ExactNumber& sum);
  void CloneWide();
  void Reset();
  std::optional<double> WideNonFinite() const;

  std::array<uint64_t, kWords> window_ = {};  // Two's complement; or else the Wide, and zeros.
  int64_t tally_ = kFirstBase + kBaseBias;    // The count, above the window's biased exponent.
};

extern template class ExactSum<2>;
extern template class ExactSum<4>;

}  // namespace tickset
