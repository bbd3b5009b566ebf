#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tickset/aggregation/storage/record_store.h"
#include "tickset/aggregation/ticking_table.h"
#include "tickset/rowset/bitmap_random_builder.h"

namespace tickset {

// The slot and record of each row of a chunk.
struct Places {
  Places() = default;
  Places(const Places& other) : size(other.size) {
    std::copy_n(other.slots, size, slots);
    std::copy_n(other.records, size, records);
  }

  Records record_span() const { return {records, size}; }
  void Append(Slot slot, Record record) {
    slots[size] = slot;
    records[size++] = record;
  }

  // Removes those whose flag is set, and keeps the order of the rest.
  void Drop(const uint8_t* flags) {
    size_t kept = 0;
    for (size_t i = 0, end = size; i < end; ++i) {
      slots[kept] = slots[i];
      records[kept] = records[i];
      kept += flags[i] == 0;
    }
    size = kept;
  }

  size_t size = 0;
  Slot slots[kChunkRows];
  Record records[kChunkRows];
};

// Records that change in ticks: the storage under both a group-by and a source table. It keeps a
// copy of each record from before its first touch, and works out the tick's update from those.
//
// A tick is any number of Allocate and Touch, then Settle, Publish and Release. A slot that dies is
// freed only by Release, so it never goes to another owner within the tick.
class SlotTable {
 public:
  // Every record starts with this.
  static constexpr Member<int64_t> kWeight{0};
  // A slot lives while its weight is above `floor`. The first `pinned` slots always do.
  struct Liveness {
    int64_t floor = 0;
    Slot pinned = 0;
  };
  // A layout with just that header.
  static RecordLayout NewLayout();

  explicit SlotTable(RecordLayout layout);
  ~SlotTable();

  const RecordLayout& layout() const { return layout_; }
  RecordPages::Map records() const { return store_.map(); }
  // Every slot in use is below this.
  Slot bound() const { return store_.bound(); }
  // Counts the slots that this tick has made.
  size_t records_in_use() const { return rows_.size() + born_.size(); }
  // These find records, and start to load them.
  void Fetch(Places& slots) const;
  void Locate(RowKeys slots, Places& out) const;

  // A column whose cells `read` appends, for each chunk of the slots that are asked for.
  CallbackColumn MakeColumn(DataType type, std::function<void(Places&, ColumnBuffer&)> read) const;

  // ResourceExhausted unless `count` more slots can be allocated.
  absl::Status CheckRoomFor(uint64_t count) const;
  // New slots, up to kChunkRows of them, must go through Construct, which finds their records,
  // before the next call of anything else.
  Slot Allocate() {
    const Slot slot = store_.Allocate();
    return unbuilt_[unbuilt_count_++] = slot;
  }
  void Construct(Places& born);

  // Call before changing records. Returns those that this tick had not touched or made until now.
  // Touches are numbered from 0 in the order that they are returned.
  Records Touch(const Places& places);
  static bool IsTouched(Record record) { return kTouch(record) + 1 > 1; }
  static uint32_t TouchNumber(Record record) { return kTouch(record) - 1; }
  // Swaps each touched record for its copy from before the tick.
  void Rewind(Places& places) const;
  size_t touch_count() const { return touched_.size(); }

  // Sorts out which slots died. `drop_changed` gets the touched survivors, a chunk at a time, and
  // leaves those that did not change.
  void Settle(Liveness liveness, absl::FunctionRef<void(Places&)> drop_changed);
  // In place of Settle and Publish: kills the slots that this tick allocated, and no others.
  void Abandon();
  // Turns that into row sets, and returns the update for its modified columns to be filled in.
  Update& Publish();
  // Shows the dead to `forget`, a chunk at a time, and frees them.
  void Release(absl::FunctionRef<void(const Places&)> forget);

  // After an exception in a tick: from now on there are no rows, and cells read as errors.
  void Shut() noexcept;

  // Whether there is anything to release.
  bool has_tick() const {
    return !is_shut_ && (!touched_.empty() || !born_.empty() || !stillborn_.empty());
  }
  // Visits the touched and the newly made, a chunk at a time.
  void ForEachChanged(absl::FunctionRef<void(const Places&)> visit) const;

  const RowSet& rows() const { return rows_; }
  const Update& update() const { return update_; }

  // Growth and shrinking since the last call.
  StorageEvents TakeEvents() { return std::exchange(events_, {}); }
  StorageEvents& events() { return events_; }

  size_t RecordBytes() const { return store_.MemoryBytes(); }
  size_t TickBytes() const;
  // Of the member at `offset`. O(slots) if it can have any.
  size_t HeapBytes(size_t offset) const;

 private:
  // 0 if untouched, kBorn if allocated in this tick, or else one more than the touch number.
  static constexpr Member<uint32_t> kTouch{sizeof(int64_t)};
  static constexpr uint32_t kBorn = ~uint32_t{0};

  template <typename Visitor>
  void ForEachPlace(absl::Span<const Slot> slots, Visitor visit) const;
  RowSet Mark(absl::Span<const Slot> slots);
  void ForgetTouches();
  void DestroyCopies();

  RecordLayout layout_;
  StorageEvents events_;
  RecordStore store_;
  RecordPages copies_;  // By touch number.
  BitmapRandomBuilder marks_{0};
  RowSet rows_;
  Update update_;

  std::vector<Slot> touched_;
  std::vector<Slot> born_;
  std::vector<Slot> emptied_;
  std::vector<Slot> stillborn_;
  std::vector<Slot> unchanged_;
  Record first_touched_[kChunkRows];

  // These let the destructor tell what exists, wherever a tick was cut short.
  Slot unbuilt_[kChunkRows];
  size_t unbuilt_count_ = 0;
  size_t copy_count_ = 0;
  bool is_shut_ = false;
};

inline constexpr size_t kScratchAlwaysKept = size_t{1} << 18;

// Empties `list`, and frees it if one large tick has left it far above the usual size.
template <typename T>
void ClearScratch(std::vector<T>& list) {
  list.clear();
  if (list.capacity() > kScratchAlwaysKept) list.shrink_to_fit();
}

}  // namespace tickset
