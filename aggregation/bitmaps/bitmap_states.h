// The states of the aggregates of bitmaps. Their inputs are the bytes of valid ones.
#pragma once

#include <optional>
#include <string_view>

#include "tickset/aggregation/aggregate_plan.h"
#include "tickset/aggregation/bitmaps/id_counts.h"
#include "tickset/rowset/roaring.h"

namespace tickset::bitmaps {

struct Bitmap {
  static Bitmap FromValidBytes(std::string_view bytes) {
    absl::StatusOr<RowSet> narrow = FromRoaring(bytes, RoaringWidth::k32);
    if (narrow.ok()) return {*std::move(narrow), false};
    return {*FromRoaring(bytes, RoaringWidth::k64), true};
  }

  RowSet ids;
  bool is_wide = false;  // In the 64-bit format.
};

// The rows of a group, which decide whether its result is null and which format it takes.
struct RowTally {
  void Count(int64_t change, bool is_wide) {
    rows += change;
    wide_rows += is_wide ? change : 0;
  }
  void Save(StateWriter& out) const {
    out.PutUnsigned(rows);
    out.PutUnsigned(wide_rows);
  }
  void Merge(StateReader& in) {
    rows += in.TakeRows();
    wide_rows += in.TakeRows();
  }
  std::optional<bool> is_wide() const {
    return rows == 0 ? std::nullopt : std::optional(wide_rows > 0);
  }
  std::optional<Bitmap> Of(RowSet ids) const {
    return rows == 0 ? std::nullopt : std::optional(Bitmap{std::move(ids), wide_rows > 0});
  }

  int64_t rows = 0;
  int64_t wide_rows = 0;
};

// In place of IdCounts where no row ever leaves.
class SeenIds {
 public:
  const RowSet& ids() const { return ids_; }
  RowSet Add(const RowSet& ids) {
    RowSet added = ids - ids_;
    ids_ |= added;
    return added;
  }
  void Save(StateWriter& out) const { PutIds(ids_, out); }
  RowSet Merge(StateReader& in) { return Add(TakeIds(in)); }
  size_t HeapBytes() const { return HeapBytesOf(ids_); }

 private:
  RowSet ids_;
};

// The ids in any row, and those of them that came or went in this tick.
template <typename Ids>
class Union {
 public:
  static constexpr History kHistory = History::kJournal;
  static constexpr bool kRemoves = std::is_same_v<Ids, IdCounts>;

  void Add(std::string_view bytes) {
    const Bitmap row = Bitmap::FromValidBytes(bytes);
    toggled_ ^= ids_.Add(row.ids);
    tally_.Count(1, row.is_wide);
  }
  bool Remove(std::string_view bytes)
    requires kRemoves
  {
    const Bitmap row = Bitmap::FromValidBytes(bytes);
    if (tally_.rows == 0 || !row.ids.IsSubsetOf(ids_.ids())) return false;
    toggled_ ^= ids_.Remove(row.ids);
    tally_.Count(-1, row.is_wide);
    return true;
  }
  void Clear() {
    toggled_ ^= ids_.ids();
    ids_ = {};
    tally_ = {};
  }
  void EndTick() {
    toggled_.Clear();
    previous_tally_ = tally_;
  }
  void Save(StateWriter& out) const {
    tally_.Save(out);
    ids_.Save(out);
  }
  void Merge(StateReader& in) {
    tally_.Merge(in);
    toggled_ ^= ids_.Merge(in);
  }

  bool changed() const {
    return !toggled_.empty() || tally_.is_wide() != previous_tally_.is_wide();
  }
  std::optional<Bitmap> At(Moment moment) const {
    return moment == Moment::kCurrent ? tally_.Of(ids_.ids())
                                      : previous_tally_.Of(ids_.ids() ^ toggled_);
  }
  size_t HeapBytes() const { return ids_.HeapBytes() + HeapBytesOf(toggled_); }

 private:
  Ids ids_;
  RowSet toggled_;
  RowTally tally_;
  RowTally previous_tally_;
};

// The ids in every row. They are no more than one row has, so their bytes are cheap to keep.
class Intersection {
 public:
  static constexpr History kHistory = History::kKeepResult;

  void Add(std::string_view bytes) {
    const Bitmap row = Bitmap::FromValidBytes(bytes);
    counts_.Add(row.ids);
    tally_.Count(1, row.is_wide);
  }
  bool Remove(std::string_view bytes) {
    const Bitmap row = Bitmap::FromValidBytes(bytes);
    if (tally_.rows == 0 || !row.ids.IsSubsetOf(counts_.ids())) return false;
    counts_.Remove(row.ids);
    tally_.Count(-1, row.is_wide);
    return true;
  }
  void Save(StateWriter& out) const {
    tally_.Save(out);
    counts_.Save(out);
  }
  void Merge(StateReader& in) {
    tally_.Merge(in);
    counts_.Merge(in);
  }

  std::optional<Bitmap> Result() const { return tally_.Of(counts_.CountedFully(tally_.rows)); }
  size_t HeapBytes() const { return counts_.HeapBytes(); }

 private:
  IdCounts counts_;
  RowTally tally_;
};

// The same where no row ever leaves.
class RunningIntersection {
 public:
  static constexpr History kHistory = History::kKeepResult;

  void Add(std::string_view bytes) {
    const Bitmap row = Bitmap::FromValidBytes(bytes);
    ids_ = tally_.rows == 0 ? row.ids : ids_ & row.ids;
    tally_.Count(1, row.is_wide);
  }
  void Save(StateWriter& out) const {
    tally_.Save(out);
    PutIds(ids_, out);
  }
  void Merge(StateReader& in) {
    const int64_t before = tally_.rows;
    tally_.Merge(in);
    const RowSet ids = TakeIds(in);
    if (tally_.rows > before) ids_ = before == 0 ? ids : ids_ & ids;
  }

  std::optional<Bitmap> Result() const { return tally_.Of(ids_); }
  size_t HeapBytes() const { return HeapBytesOf(ids_); }

 private:
  RowSet ids_;
  RowTally tally_;
};

}  // namespace tickset::bitmaps
