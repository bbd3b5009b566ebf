#include "tickset/rowset/bitmap.h"

#include "absl/strings/str_cat.h"

#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset {
namespace internal {

absl::Status CheckBitmapSize(uint64_t size) {
  if (size <= kMaxBitmapSize) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat("a bitmap of ", size, " values is over the limit of ", kMaxBitmapSize));
}

absl::Status OutsideBitmap(uint64_t value, uint64_t size) {
  return absl::OutOfRangeError(
      absl::StrCat("the value ", value, " is outside a bitmap of the values below ", size));
}

}  // namespace internal

absl::StatusOr<Bitmap> Bitmap::Make(uint64_t size) {
  if (absl::Status status = internal::CheckBitmapSize(size); !status.ok()) return status;
  return Bitmap(size);
}

uint64_t Bitmap::Count() const { return internal::CountBits(words_.data(), words_.size()); }

absl::Status Bitmap::Combine(internal::SetOp op, const Bitmap& other) {
  if (size_ != other.size_) {
    return absl::InvalidArgumentError(
        absl::StrCat("bitmaps of ", size_, " and ", other.size_, " values cannot be combined"));
  }
  internal::CombineWords(op, words_.data(), other.words_.data(), words_.size(), words_.data());
  return absl::OkStatus();
}

void Bitmap::Not() {
  if (size_ > 0) internal::ApplyRange<internal::SetOp::kXor>(words_.data(), 0, size_ - 1);
}

RowSet Bitmap::ToRowSet() const {
  return RowSet(
      internal::TreeOfWords(words_.size(), [words = words_.data()](size_t i) { return words[i]; }));
}

}  // namespace tickset
