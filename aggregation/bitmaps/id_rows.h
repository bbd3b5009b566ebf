// The state of bitmap() and bitmap64().
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roaring/roaring64map.hh"

#include "tickset/aggregation/bitmaps/bitmap_states.h"

namespace tickset::bitmaps {

// The ids that came or went in a tick. One that did both counts as neither.
class IdJournal {
 public:
  // `sign` is 1 for those that came, and -1 for those that went.
  void Record(uint64_t id, int sign);
  void Record(const roaring::Roaring64Map& ids, int sign);

  bool empty() const { return growth_ == 0 && Toggled().isEmpty(); }
  roaring::Roaring64Map Toggled() const;
  size_t HeapBytes() const {
    return earlier_.getSizeInBytes() + latest_.capacity() * sizeof(uint64_t);
  }

 private:
  // Most ticks never ask which ids these are, and a list is far cheaper to add to.
  std::vector<uint64_t> latest_;
  roaring::Roaring64Map earlier_;
  int64_t growth_ = 0;
};

// The ids of a group's rows, and those of them that came or went in this tick. It changes one id at
// a time, which CRoaring does in place and a RowSet by copying a block.
class IdRows {
 public:
  static constexpr History kHistory = History::kJournal;

  // These return false, and change nothing, if the id is already there or is not there.
  bool Add(uint64_t id);
  bool Erase(uint64_t id);
  void Clear();
  void EndTick() { journal_ = {}; }
  void Save(StateWriter& out) const;
  void Merge(StateReader& in) { MergeIds(in); }
  // Returns those that were already there.
  roaring::Roaring64Map MergeIds(StateReader& in);

  bool changed() const { return !journal_.empty(); }
  std::optional<Bitmap> At(Moment moment) const;
  size_t HeapBytes() const { return ids_.getSizeInBytes() + journal_.HeapBytes(); }

 private:
  roaring::Roaring64Map ids_;
  IdJournal journal_;
};

// The same where rows can leave. An id leaves with its last row.
class CountedIdRows {
 public:
  static constexpr History kHistory = History::kJournal;

  void Add(int64_t id);
  bool Remove(int64_t id);
  void Clear();
  void EndTick() { distinct_.EndTick(); }
  void Save(StateWriter& out) const;
  void Merge(StateReader& in);

  bool changed() const { return distinct_.changed(); }
  std::optional<Bitmap> At(Moment moment) const { return distinct_.At(moment); }
  size_t HeapBytes() const;

 private:
  IdRows distinct_;
  // How often each id is repeated, in binary: one set for each digit, lowest first.
  std::vector<roaring::Roaring64Map> digits_;
};

}  // namespace tickset::bitmaps
