#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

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
// moved-from set is, owns no memory, and no operation on empty sets allocates.
//
// Keys are held in blocks of 2^16, each an array, runs or a bitmap, under a tree with counts. A
// range of any length takes under 120 bytes, and [0, 2^62] under 100; dense random keys take
// about 1.02 bits a possible key. Below, n is the number of blocks in use, and work in one block
// counts as O(1).
class RowSet {
 public:
  RowSet() = default;

  // The keys 0 to size - 1. A size above 2^63 gives every key.
  static RowSet Flat(uint64_t size);
  // These take any order and repeats, and fail on a reversed range or a key above kMaxRowKey.
  static absl::StatusOr<RowSet> FromRange(RowKey first, RowKey last);
  static absl::StatusOr<RowSet> FromRanges(absl::Span<const RowRange> ranges);
  static absl::StatusOr<RowSet> FromKeys(absl::Span<const RowKey> keys);
  // Writes each block of the result once, so it is much quicker than a chain of |.
  static RowSet Union(absl::Span<const RowSet> sets);

  // O(1).
  uint64_t size() const { return root_ ? root_->size : 0; }
  bool empty() const { return !root_; }

  // O(log n).
  std::optional<RowKey> first() const;
  std::optional<RowKey> last() const;
  // Whether the keys are one range, and whether they are 0 to size() - 1. An empty set is both.
  bool IsContiguous() const { return empty() || *last() - *first() + 1 == size(); }
  bool IsFlat() const { return empty() || *last() + 1 == size(); }
  bool Contains(RowKey key) const;
  // Whether it has all, or any, of the keys from `first` to `last`. A reversed range has no keys.
  bool ContainsRange(RowKey first, RowKey last) const;
  bool OverlapsRange(RowKey first, RowKey last) const { return CountInRange(first, last) > 0; }
  uint64_t CountInRange(RowKey first, RowKey last) const;
  // How many keys are below `key`, so the first key has rank 0.
  uint64_t Rank(RowKey key) const;
  // The rank of `key`, if it is present.
  std::optional<uint64_t> Find(RowKey key) const;
  // The key that has `position` keys below it.
  std::optional<RowKey> Select(uint64_t position) const;

  // Rank and Select for many arguments in any order, at O(log n) each. SelectEach is OutOfRange if
  // a position is not below size().
  std::vector<uint64_t> RankEach(absl::Span<const RowKey> keys) const;
  absl::StatusOr<std::vector<RowKey>> SelectEach(absl::Span<const uint64_t> positions) const;
  // These cost O(log n) for each range of the argument. Invert gives the positions of `keys`, and
  // is NotFound if one is absent. Pick gives the keys at `positions`, clipped to what exists, and
  // PickFromEnd counts those from the last key.
  absl::StatusOr<RowSet> Invert(const RowSet& keys) const;
  RowSet Pick(const RowSet& positions) const;
  RowSet PickFromEnd(const RowSet& positions) const;

  // A view holds its own copy of the set. For chunks and seeking, see readers.h.
  ReaderView<RangeReader> ranges() const { return ReaderView<RangeReader>(*this); }
  ReaderView<KeyReader> keys() const { return ReaderView<KeyReader>(*this); }
  ReaderView<ReverseRangeReader> reverse_ranges() const {
    return ReaderView<ReverseRangeReader>(*this);
  }
  ReaderView<ReverseKeyReader> reverse_keys() const { return ReaderView<ReverseKeyReader>(*this); }

  // Both are clipped to what exists, and share storage with this set. O(log n).
  RowSet SliceByKey(RowKey first, RowKey last) const;
  RowSet SliceByPosition(uint64_t offset, uint64_t count) const;

  // Every key plus `delta`. OutOfRange if one would leave 0 to kMaxRowKey. O(n). For shifts of
  // parts of a set, see shift_list.h.
  absl::StatusOr<RowSet> Shifted(int64_t delta) const;

  // What follows on two sets costs O(log n) for each block of the smaller, and at most O(n) in all.
  // Blocks that only one side has are skipped or shared, so a small change to a huge set, copied or
  // not, touches only the blocks that it changes. Both sides may be the same object.
  uint64_t IntersectionSize(const RowSet& other) const;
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
  RowSet& operator|=(const RowSet& other);
  RowSet& operator&=(const RowSet& other) { return *this = *this & other; }
  RowSet& operator-=(const RowSet& other);
  RowSet& operator^=(const RowSet& other) { return *this = *this ^ other; }
  // Removes the keys that `other` has too, and returns them.
  RowSet Extract(const RowSet& other);
  // Adds and removes at once. InvalidArgument, with no change, if a key is in both.
  absl::Status Update(const RowSet& added, const RowSet& removed);

  // O(log n). Present and absent keys are harmless. Inserting fails, with no change, as FromRange
  // does. For many keys, build a set and use |= or -=.
  absl::Status Insert(RowKey key);
  absl::Status InsertRange(RowKey first, RowKey last);
  void Erase(RowKey key);
  void EraseRange(RowKey first, RowKey last);
  void Clear() { root_ = {}; }

  // Rewrites every block in its smallest form, in storage of its own. Only memory use changes.
  void Compact();

  // The bytes of this object and all that it keeps alive, shared or not. It visits every node.
  size_t MemoryBytes() const;
  // Checks every invariant of the representation. Internal, with the reason, if one is broken.
  absl::Status Validate() const;

  // Equal sets hash alike, however they are held. It reads every range.
  template <typename State>
  friend State AbslHashValue(State state, const RowSet& set) {
    for (const RowRange range : set.ranges())
      state = State::combine(std::move(state), range.first, range.last);
    return State::combine(std::move(state), set.size());
  }

  // Both give "{1, 5-9}".
  std::string ToString() const;
  friend std::ostream& operator<<(std::ostream& out, const RowSet& set);

  // The representation, for tickset's own builders and codecs.
  explicit RowSet(internal::NodePtr root) : root_(std::move(root)) {}
  const internal::NodePtr& root() const { return root_; }

 private:
  internal::NodePtr root_;
};

}  // namespace tickset
