#include "tickset/aggregation/exact/exact_number.h"

#include <cassert>

#include "tickset/aggregation/exact/words.h"

namespace tickset {

ExactNumber::ExactNumber(Term term)
    : ExactNumber({static_cast<uint64_t>(term.integer), static_cast<uint64_t>(term.integer >> 64)},
                  term.exponent) {}

ExactNumber::ExactNumber(absl::Span<const uint64_t> integer, int exponent)
    : ExactNumber(static_cast<int>(integer.size()), exponent, integer.back() >> 63 != 0) {
  words::Copy(integer.data(), size_, negative_, words_);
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
  return words::LeadingOf(words_, size_, exponent_, negative_);
}

bool ExactNumber::ToWords(absl::Span<uint64_t> out, int exponent) const {
  const int size = static_cast<int>(out.size());
  if (!is_zero() && (lowest_bit() < exponent || end_bit() >= exponent + 64 * size)) return false;
  for (int i = 0; i < size; ++i) out[i] = WordAt(exponent + 64 * i);
  words::Copy(out.data(), size, negative_, out.data());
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
  uint64_t carry = subtract;
  for (int i = 0; i < sum.size_; ++i) {
    const uint64_t addend = other.WordAt(low + 64 * i) ^ -uint64_t{subtract};
    sum.words_[i] = words::AddCarrying(WordAt(low + 64 * i), addend, carry);
  }
  if (sum.words_[sum.size_ - 1] >> 63 != 0) {
    words::Copy(sum.words_, sum.size_, /*negate=*/true, sum.words_);
    sum.negative_ = !negative_;
  }
  sum.Trim();
  return sum;
}

ExactNumber ExactNumber::operator*(const ExactNumber& other) const {
  ExactNumber product(is_zero() ? 0 : size_ + other.size_, exponent_ + other.exponent_,
                      negative_ != other.negative_);
  assert(product.size_ <= kMaxWords);
  words::Multiply(words_, size_, other.words_, other.size_, product.words_);
  product.Trim();
  return product;
}

}  // namespace tickset
