#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"

#include "tickset/rowset/internal/set_op.h"
#include "tickset/rowset/internal/zeroed_words.h"
#include "tickset/rowset/row_set.h"

namespace tickset {
namespace internal {

// The widest range of a Bitmap or TwoBitMap.
inline constexpr uint64_t kMaxBitmapSize = uint64_t{1} << 36;
absl::Status CheckBitmapSize(uint64_t size);
absl::Status OutsideBitmap(uint64_t value, uint64_t size);

}  // namespace internal

// One bit for each of the values 0 to size() - 1, all clear at first. A value outside that range is
// OutOfRange. Calls on one value are O(1), and the others, copying included, are O(size()). Const
// calls may run concurrently. A moved-from bitmap may only be assigned to or destroyed.
class Bitmap {
 public:
  // OutOfRange above 2^36 values (8 GiB). A RowSet suits wider ranges.
  static absl::StatusOr<Bitmap> Make(uint64_t size);

  uint64_t size() const { return size_; }

  absl::Status Set(uint64_t value) { return Apply<internal::SetOp::kOr>(value); }
  absl::Status Clear(uint64_t value) { return Apply<internal::SetOp::kAndNot>(value); }
  absl::StatusOr<bool> Test(uint64_t value) const {
    if (value >= size_) return internal::OutsideBitmap(value, size_);
    return (words_.data()[value / 64] >> (value % 64) & 1) != 0;
  }
  // Starts to fetch the memory of `value`, which must be in range, ahead of a call on it.
  void Prefetch(uint64_t value) const { __builtin_prefetch(words_.data() + value / 64); }
  uint64_t Count() const;

  // In place. InvalidArgument, with no change, if the sizes differ.
  absl::Status And(const Bitmap& other) { return Combine(internal::SetOp::kAnd, other); }
  absl::Status Or(const Bitmap& other) { return Combine(internal::SetOp::kOr, other); }
  absl::Status Xor(const Bitmap& other) { return Combine(internal::SetOp::kXor, other); }
  absl::Status AndNot(const Bitmap& other) { return Combine(internal::SetOp::kAndNot, other); }
  void Not();

  RowSet ToRowSet() const;
  size_t MemoryBytes() const { return sizeof(*this) + words_.bytes(); }

 private:
  explicit Bitmap(uint64_t size) : size_(size), words_((size + 63) / 64) {}

  template <internal::SetOp op>
  absl::Status Apply(uint64_t value) {
    if (value >= size_) return internal::OutsideBitmap(value, size_);
    uint64_t& word = words_.data()[value / 64];
    word = internal::ApplyOp<op>(word, uint64_t{1} << (value % 64));
    return absl::OkStatus();
  }
  absl::Status Combine(internal::SetOp op, const Bitmap& other);

  uint64_t size_;
  internal::ZeroedWords words_;
};

}  // namespace tickset
