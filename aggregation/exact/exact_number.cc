#include "tickset/aggregation/exact/exact_number.h"

#include <cassert>

namespace tickset {
namespace {

void NegateIf(bool negate, uint64_t* words, int size) {
  const uint64_t flip = -uint64_t{negate};
  bool carry = negate;
  for (int i = 0; i < size; ++i) carry = __builtin_add_overflow(words[i] ^ flip, carry, &words[i]);
}

}  // namespace

ExactNumber::ExactNumber(Term term) : ExactNumber(2, term.exponent, term.negative) {
  words_[0] = static_cast<uint64_t>(term.magnitude);
  words_[1] = static_cast<uint64_t>(term.magnitude >> 64);
  Trim();
}

ExactNumber::ExactNumber(absl::Span<const uint64_t> words, int exponent)
    : ExactNumber(static_cast<int>(words.size()), exponent, words.back() >> 63 != 0) {
  std::copy(words.begin(), words.end(), words_);
  NegateIf(negative_, words_, size_);
  Trim();
}

void ExactNumber::Trim() {
  while (size_ > 0 && words_[size_ - 1] == 0) --size_;
  if (size_ == 0 || words_[0] != 0) return;
  int zeros = 1;
  while (words_[zeros] == 0) ++zeros;
  size_ -= zeros;
  exponent_ += 64 * zeros;
  for (int i = 0; i < size_; ++i) words_[i] = words_[i + zeros];
}

uint64_t ExactNumber::WordAt(int exponent) const {
  const auto word = [&](int i) { return i >= 0 && i < size_ ? words_[i] : 0; };
  const int bit = exponent - exponent_;
  return word(bit >> 6) >> (bit & 63) | word((bit >> 6) + 1) << 1 << (~bit & 63);
}

Leading ExactNumber::leading() const {
  if (is_zero()) return Leading(Term{});
  const int low = end_bit() - 128;
  return Leading({UInt128{WordAt(low + 64)} << 64 | WordAt(low), low, negative_},
                 /*inexact=*/lowest_bit() < low);
}

bool ExactNumber::ToWords(absl::Span<uint64_t> words, int exponent) const {
  const int size = static_cast<int>(words.size());
  if (!is_zero() && (lowest_bit() < exponent || end_bit() >= exponent + 64 * size)) return false;
  for (int i = 0; i < size; ++i) words[i] = WordAt(exponent + 64 * i);
  NegateIf(negative_, words.data(), size);
  return true;
}

ExactNumber ExactNumber::Plus(const ExactNumber& other, bool other_negative) const {
  const ExactNumber& left = is_zero() ? other : *this;
  const ExactNumber& right = other.is_zero() ? *this : other;
  const int low = std::min(left.exponent_, right.exponent_);
  const int end = left.is_zero() ? low : std::max(left.end_bit(), right.end_bit());
  // Two bits more, for the carry and the sign.
  ExactNumber sum((end + 2 - low + 63) / 64, low, negative_);
  assert(sum.size_ <= kMaxWords);
  const bool subtract = negative_ != other_negative;
  UInt128 carry = subtract;
  for (int i = 0; i < sum.size_; ++i, carry >>= 64) {
    carry += UInt128{WordAt(low + 64 * i)} + (other.WordAt(low + 64 * i) ^ -uint64_t{subtract});
    sum.words_[i] = static_cast<uint64_t>(carry);
  }
  if (sum.words_[sum.size_ - 1] >> 63 != 0) {
    NegateIf(true, sum.words_, sum.size_);
    sum.negative_ = !negative_;
  }
  sum.Trim();
  return sum;
}

ExactNumber ExactNumber::operator*(const ExactNumber& other) const {
  ExactNumber product(is_zero() ? 0 : size_ + other.size_, exponent_ + other.exponent_,
                      negative_ != other.negative_);
  assert(product.size_ <= kMaxWords);
  for (int i = 0; i < size_; ++i) {
    UInt128 carry = 0;
    for (int j = 0; j < other.size_; ++j, carry >>= 64) {
      carry += UInt128{words_[i]} * other.words_[j] + (i == 0 ? 0 : product.words_[i + j]);
      product.words_[i + j] = static_cast<uint64_t>(carry);
    }
    product.words_[i + other.size_] = static_cast<uint64_t>(carry);
  }
  product.Trim();
  return product;
}

}  // namespace tickset
