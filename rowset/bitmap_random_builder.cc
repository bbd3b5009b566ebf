#include "tickset/rowset/bitmap_random_builder.h"

#include <algorithm>

namespace tickset {

BitmapRandomBuilder& BitmapRandomBuilder::operator=(BitmapRandomBuilder&& other) noexcept {
  storage_ = std::move(other.storage_);
  bitmap_ = std::exchange(other.bitmap_, {});
  max_key_ = std::exchange(other.max_key_, 0);
  built_ = other.built_;
  return *this;
}

void BitmapRandomBuilder::Reset(uint32_t max_key) {
  constexpr size_t kMaxBlocks = internal::BlockOf(RowKey{1} << 32);
  const size_t needed = internal::BlockOf(RowKey{max_key} + internal::kMaxValue);
  const size_t held = bitmap_.blocks();
  if (needed > held || needed < held / 4) {
    const size_t blocks = needed > held ? std::clamp(held + held / 2, needed, kMaxBlocks) : needed;
    storage_ = internal::ZeroedWords(internal::MarkedBitmap::WordsFor(blocks));
    bitmap_ = internal::MarkedBitmap(storage_.data(), blocks);
  } else if (!built_) {
    bitmap_.Drain({});
  }
  max_key_ = max_key;
  built_ = false;
}

void BitmapRandomBuilder::AddRange(RowKey first, RowKey last) {
  if (first <= last && first < max_key_)
    bitmap_.SetRange(first, std::min<RowKey>(last, max_key_ - 1));
}

absl::StatusOr<RowSet> BitmapRandomBuilder::BuildWithout(
    absl::Span<const internal::Node* const> excluded) {
  if (built_) return absl::FailedPreconditionError("Build was called twice without a Reset");
  built_ = true;
  max_key_ = 0;
  return RowSet(bitmap_.Drain(excluded));
}

}  // namespace tickset
