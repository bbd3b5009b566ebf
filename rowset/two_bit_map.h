#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"

#include "tickset/rowset/bitmap.h"
#include "tickset/rowset/internal/zeroed_words.h"
#include "tickset/rowset/row_set.h"

namespace tickset {

enum class Seen : uint8_t { kNever, kOnce, kMany };

// Two bits for each of the values 0 to size() - 1, which say whether it was added never, once or
// many times. 300M values take 75 MB. Limits, costs and threading are as for Bitmap.
class TwoBitMap {
 public:
  static absl::StatusOr<TwoBitMap> Make(uint64_t size);

  uint64_t size() const { return size_; }

  absl::Status Add(uint64_t value) {
    if (value >= size_) return internal::OutsideBitmap(value, size_);
    uint64_t* pair = words_.data() + value / 64 * 2;
    const uint64_t bit = uint64_t{1} << (value % 64);
    pair[1] |= pair[0] & bit;
    pair[0] |= bit;
    return absl::OkStatus();
  }
  absl::StatusOr<Seen> Get(uint64_t value) const;
  void Prefetch(uint64_t value) const { __builtin_prefetch(words_.data() + value / 64 * 2); }

  // How many values are in the state `seen`, and which.
  uint64_t Count(Seen seen) const;
  RowSet ToRowSet(Seen seen) const;

  size_t MemoryBytes() const { return sizeof(*this) + words_.bytes(); }

 private:
  explicit TwoBitMap(uint64_t size) : size_(size), words_((size + 63) / 64 * 2) {}

  // Which of the 64 values of pair `i` are in the state `seen`.
  uint64_t Matches(size_t i, Seen seen) const;

  uint64_t size_;
  // Pairs of words, for "added" and "added again", so that a value touches one cache line.
  internal::ZeroedWords words_;
};

}  // namespace tickset
