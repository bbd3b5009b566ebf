#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/rowset/internal/marked_bitmap.h"
#include "tickset/rowset/internal/zeroed_words.h"
#include "tickset/rowset/row_set.h"

namespace tickset {

// Collects keys below a bound, in any order and with repeats, and builds a RowSet of them. It is
// made to live long and be reset each tick: Build clears what it reads, and costs in proportion to
// what was marked. Storage is about one bit a key below the bound. One builder serves one thread.
class BitmapRandomBuilder {
 public:
  explicit BitmapRandomBuilder(uint32_t max_key = 0) { Reset(max_key); }
  BitmapRandomBuilder(BitmapRandomBuilder&& other) noexcept { *this = std::move(other); }
  BitmapRandomBuilder& operator=(BitmapRandomBuilder&& other) noexcept;

  // Discards unbuilt keys and permits the next Build. Storage grows geometrically, without copying,
  // and shrinks once `max_key` needs under a quarter of it.
  void Reset(uint32_t max_key);

  // Keys at or above `max_key` are ignored. O(1) a key.
  void AddKey(RowKey key) {
    if (key < max_key_) bitmap_.Set(key);
  }
  void AddKeys(absl::Span<const uint32_t> keys) { bitmap_.SetKeys(keys, max_key_); }
  // Clipped to `max_key`, and set a word at a time. A reversed range adds nothing.
  void AddRange(RowKey first, RowKey last);

  // The keys added since Reset, less those in any of `excluded`. A second Build without a Reset is
  // FailedPrecondition, and keys added in between are discarded.
  template <std::convertible_to<const RowSet&>... Sets>
  absl::StatusOr<RowSet> Build(const Sets&... excluded) {
    return BuildWithout({static_cast<const RowSet&>(excluded).root().get()...});
  }

  size_t MemoryBytes() const { return sizeof(*this) + storage_.bytes(); }

 private:
  absl::StatusOr<RowSet> BuildWithout(absl::Span<const internal::Node* const> excluded);

  internal::ZeroedWords storage_;
  internal::MarkedBitmap bitmap_;
  uint32_t max_key_ = 0;  // Zero once built, which is what discards later keys.
  bool built_ = false;
};

}  // namespace tickset
