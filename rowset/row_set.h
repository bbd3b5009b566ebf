#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/rowset/internal/node.h"
#include "tickset/rowset/readers.h"
#include "tickset/rowset/row_key.h"

namespace tickset {

// An ordered set of row keys, seen as ascending ranges that never touch.
//
// It is a value. A copy is O(1) and shares storage, and changing one copy never changes another.
// Const calls may run concurrently, as may any calls on different copies. An empty set, which a
// moved-from set is, owns no memory.
class RowSet {
 public:
  RowSet() = default;

  // The keys 0 to size - 1. A size above 2^63 gives every key.
  static RowSet Flat(uint64_t size);
  // These take any order and repeats, and fail on a reversed range or a key above kMaxRowKey.
  static absl::StatusOr<RowSet> FromRange(RowKey first, RowKey last);
  static absl::StatusOr<RowSet> FromRanges(absl::Span<const RowRange> ranges);
  static absl::StatusOr<RowSet> FromKeys(absl::Span<const RowKey> keys);

  // O(1).
  uint64_t size() const { return root_ ? root_->size : 0; }
  bool empty() const { return !root_; }

  // O(log n).
  std::optional<RowKey> first() const;
  std::optional<RowKey> last() const;
  bool Contains(RowKey key) const;
  // How many keys are below `key`, so the first key has rank 0.
  uint64_t Rank(RowKey key) const;
  // The key that has `position` keys below it.
  std::optional<RowKey> Select(uint64_t position) const;

  // Ascending. A view holds its own copy of the set. For chunks and seeking, see readers.h.
  ReaderView<RangeReader> ranges() const { return ReaderView<RangeReader>(*this); }
  ReaderView<KeyReader> keys() const { return ReaderView<KeyReader>(*this); }

  // Both are clipped to what exists, and share storage with this set. O(log n).
  RowSet SliceByKey(RowKey first, RowKey last) const;
  RowSet SliceByPosition(uint64_t offset, uint64_t count) const;

  bool IsSubsetOf(const RowSet& other) const;
  bool Overlaps(const RowSet& other) const;
  friend bool operator==(const RowSet& a, const RowSet& b) {
    return a.size() == b.size() && a.IsSubsetOf(b);
  }

  // Union, intersection, difference and symmetric difference.
  friend RowSet operator|(const RowSet& a, const RowSet& b);
  friend RowSet operator&(const RowSet& a, const RowSet& b);
  friend RowSet operator-(const RowSet& a, const RowSet& b);
  friend RowSet operator^(const RowSet& a, const RowSet& b);
  RowSet& operator|=(const RowSet& other) { return *this = *this | other; }
  RowSet& operator&=(const RowSet& other) { return *this = *this & other; }
  RowSet& operator-=(const RowSet& other) { return *this = *this - other; }
  RowSet& operator^=(const RowSet& other) { return *this = *this ^ other; }

  // The bytes of this object and all that it keeps alive, shared or not. It visits every node.
  size_t MemoryBytes() const;

  // Prints "{1, 5-9}".
  friend std::ostream& operator<<(std::ostream& out, const RowSet& set);

  // The representation, for tickset's own builders and codecs.
  explicit RowSet(internal::NodePtr root) : root_(std::move(root)) {}
  const internal::NodePtr& root() const { return root_; }

 private:
  internal::NodePtr root_;
};

}  // namespace tickset
