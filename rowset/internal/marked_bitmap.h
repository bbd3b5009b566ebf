#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// A bitmap under three levels of marks that say where bits may be set: one mark for each cache
// line, each block and each region of 128 blocks. A mark is a byte, so that setting it is a plain
// store which waits for no other. This is a view; its owner supplies the memory.
class MarkedBitmap {
 public:
  // How many zeroed words it needs to cover `blocks` blocks.
  static size_t WordsFor(size_t blocks);

  MarkedBitmap() = default;
  MarkedBitmap(uint64_t* memory, size_t blocks);

  size_t blocks() const { return block_count_; }

  void Set(RowKey key) const {
    words_[key / 64] |= uint64_t{1} << (key % 64);
    lines_[key >> kLineBits] = Mark::kSet;
    blocks_[key >> kBlockBits] = Mark::kSet;
    regions_[key >> kRegionBits] = Mark::kSet;
  }
  void SetRange(RowKey first, RowKey last) const;
  // Ignores keys at or above `limit`.
  void SetKeys(absl::Span<const uint32_t> keys, uint32_t limit) const;
  // For setting bits directly, in a range that is then marked as a whole.
  uint64_t* words() const { return words_; }
  void MarkRange(RowKey first, RowKey last) const;

  // The tree of the set bits that none of `excluded` has. Leaves everything clear.
  NodePtr Drain(absl::Span<const Node* const> excluded) const;

 private:
  // Not a plain byte, which might alias the pointers and force them to be read again for each key.
  enum class Mark : uint8_t { kSet = 0xFF };
  static constexpr int kLineBits = 9;
  static constexpr int kRegionBits = 23;

  uint64_t* words_ = nullptr;
  Mark* lines_ = nullptr;
  Mark* blocks_ = nullptr;
  Mark* regions_ = nullptr;
  uint32_t block_count_ = 0;
};

}  // namespace tickset::internal
