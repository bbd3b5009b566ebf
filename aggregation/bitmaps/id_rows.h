// The state of bitmap() and bitmap64().
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roaring/roaring64map.hh"

#include "tickset/aggregation/bitmaps/bitmap_states.h"

namespace tickset::bitmaps {

// The ids of a group's rows, and those of them that came or went in this tick. It changes one id at
// a time, which CRoaring does in place and a RowSet by copying a block.
class IdRows {
 public:
  static constexpr History kHistory = History::kJournal;

  // These return false, and change nothing, if the id is already there or is not there.
  bool Add(uint64_t id);
  bool Erase(uint64_t id);
  void Clear();
  void EndTick() { toggled_.clear(); }
  void Save(StateWriter& out) const;
  void Merge(StateReader& in) { MergeIds(in); }
  // Returns those that were already there.
  roaring::Roaring64Map MergeIds(StateReader& in);

  bool changed() const { return !toggled_.isEmpty(); }
  std::optional<Bitmap> At(Moment moment) const;
  size_t HeapBytes() const { return ids_.getSizeInBytes() + toggled_.getSizeInBytes(); }

 private:
  roaring::Roaring64Map ids_;
  roaring::Roaring64Map toggled_;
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
