#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/rowset/row_set.h"

namespace tickset {

// Collects keys below a bound, in any order and with repeats, and builds a RowSet of them. It is
// made to live long and be reset each tick: Build clears what it reads, and costs in proportion to
// what was marked. Storage is about one bit a key below the bound. One builder serves one thread.
class BitmapRandomBuilder {
 public:
  explicit BitmapRandomBuilder(uint32_t max_key = 0) { Reset(max_key); }

  // Discards unbuilt keys and permits the next Build. Storage grows geometrically, without copying,
  // and shrinks once `max_key` needs under an eighth of it.
  void Reset(uint32_t max_key);

  // Keys at or above `max_key` are ignored. O(1) a key.
  void AddKey(RowKey key) {
    if (key >= max_key_) return;
    words_[key / 64] |= uint64_t{1} << (key % 64);
    lines_[key >> kLineBits] = Mark::kSet;
    blocks_[key >> internal::kBlockBits] = Mark::kSet;
  }
  void AddKeys(absl::Span<const uint32_t> keys);
  // Clipped to `max_key`, and set a word at a time. A reversed range adds nothing.
  void AddRange(RowKey first, RowKey last);

  // The keys added since Reset, less those in any of `excluded`. A second Build without a Reset is
  // FailedPrecondition.
  template <std::convertible_to<const RowSet&>... Sets>
  absl::StatusOr<RowSet> Build(const Sets&... excluded) {
    return BuildWithout({&static_cast<const RowSet&>(excluded)...});
  }

  size_t MemoryBytes() const;

 private:
  // Not a plain byte, which could alias the members and force them to be read again for each key.
  enum class Mark : uint8_t { kClear = 0, kSet = 0xFF };
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  static constexpr int kLineBits = 9;

  absl::StatusOr<RowSet> BuildWithout(absl::Span<const RowSet* const> excluded);
  RowSet Drain(absl::Span<const RowSet* const> excluded);

  uint32_t max_key_ = 0;
  uint32_t capacity_blocks_ = 0;
  bool built_ = false;
  std::unique_ptr<void, Free> storage_;
  uint64_t* words_ = nullptr;
  Mark* lines_ = nullptr;
  Mark* blocks_ = nullptr;
};

}  // namespace tickset
