#include "tickset/aggregation/storage/slot_table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace tickset {
namespace {

// A table this small stays in cache, where prefetching only costs.
constexpr size_t kCachedBytes = size_t{256} << 10;

}  // namespace

RecordLayout SlotTable::NewLayout() {
  RecordLayout layout;
  layout.Add<int64_t>();
  layout.Add<uint32_t>();
  return layout;
}

SlotTable::SlotTable(RecordLayout layout)
    : layout_(std::move(layout)), store_(layout_.stride(), events_), copies_(layout_.stride()) {}

SlotTable::~SlotTable() {
  if (!layout_.needs_destroying()) return;
  Shut();
  DestroyCopies();
  store_.ForEachPage([&](Records records) { layout_.Destroy(records); });
}

void SlotTable::Shut() noexcept {
  is_shut_ = true;
  if (unbuilt_count_ > 0) store_.Free({unbuilt_, std::exchange(unbuilt_count_, 0)});
  rows_ = {};
  update_ = {};
}

void SlotTable::Fetch(Places& slots) const {
  const RecordPages::Map records = store_.map();
  const size_t size = slots.size;
  if (store_.bound() * records.stride <= kCachedBytes) {
    for (size_t i = 0; i < size; ++i) slots.records[i] = records[slots.slots[i]];
  } else {
    for (size_t i = 0; i < size; ++i) records.Prefetch(slots.records[i] = records[slots.slots[i]]);
  }
}

void SlotTable::Locate(RowKeys slots, Places& out) const {
  out.size = slots.size();
  std::copy(slots.begin(), slots.end(), out.slots);
  Fetch(out);
}

CallbackColumn SlotTable::MakeColumn(DataType type,
                                     std::function<void(Places&, ColumnBuffer&)> read) const {
  return {std::move(type), [this, read = std::move(read)](RowKeys slots, ColumnBuffer& out) {
            while (is_shut_ && out.size() < slots.size()) out.AppendError("a tick was cut short");
            Places places;
            for (; !is_shut_ && !slots.empty(); slots.remove_prefix(places.size)) {
              Locate(slots.subspan(0, kChunkRows), places);
              read(places, out);
            }
          }};
}

template <typename Visitor>
void SlotTable::ForEachPlace(absl::Span<const Slot> slots, Visitor visit) const {
  Places places;
  for (size_t first = 0; first < slots.size(); first += kChunkRows) {
    places.size = std::min(kChunkRows, slots.size() - first);
    std::copy_n(&slots[first], places.size, places.slots);
    Fetch(places);
    visit(places);
  }
}

absl::Status SlotTable::CheckRoomFor(uint64_t count) const {
  if (count <= RecordStore::kMaxSlots - rows_.size()) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("a table's rows and those of its next tick may come to at most ",
                   RecordStore::kMaxSlots, ", but are ", rows_.size(), " and ", count));
}

void SlotTable::Construct(Places& born) {
  Fetch(born);
  layout_.Construct(born.record_span());
  unbuilt_count_ = 0;
  for (Record record : born.record_span()) kTouch(record) = kBorn;
  born_.insert(born_.end(), born.slots, born.slots + born.size);
}

Records SlotTable::Touch(const Places& places) {
  const size_t first = touched_.size();
  Slot slots[kChunkRows];
  size_t count = 0;
  // In a large tick over few groups, soon all are touched. Otherwise it is a coin toss for each
  // record, so the rest goes without a branch.
  const size_t size = places.size;
  size_t i = 0;
  while (i < size && kTouch(places.records[i]) != 0) ++i;
  for (; i < size; ++i) {
    Record record = places.records[i];
    const uint32_t touch = kTouch(record);
    const uint32_t is_first = touch == 0;
    slots[count] = places.slots[i];
    first_touched_[count] = record;
    count += is_first;
    kTouch(record) = touch | (-is_first & (first + count));
  }
  if (count == 0) return {};

  touched_.insert(touched_.end(), slots, slots + count);
  while (copies_.page_count() * RecordPages::kPageRecords < touched_.size()) {
    copies_.Resize(copies_.page_count() + 1);
    copies_.Open(copies_.page_count() - 1);
  }
  Record copies[kChunkRows];
  const RecordPages::Map map = copies_.map();
  for (i = 0; i < count; ++i) copies[i] = map[first + i];
  layout_.Copy({first_touched_, count}, {copies, count});
  copy_count_ += count;
  return {first_touched_, count};
}

void SlotTable::Rewind(Places& places) const {
  const RecordPages::Map copies = copies_.map();
  for (Record& record : absl::MakeSpan(places.records, places.size)) {
    if (IsTouched(record)) record = copies[TouchNumber(record)];
  }
}

void SlotTable::Settle(Liveness liveness, absl::FunctionRef<void(Places&)> drop_changed) {
  const auto is_dead = [liveness](Slot slot, Record record) {
    return kWeight(record) <= liveness.floor && slot >= liveness.pinned;
  };
  ForEachPlace(touched_, [&](Places& places) {
    uint8_t dead[kChunkRows];
    const size_t emptied = emptied_.size();
    for (size_t i = 0; i < places.size; ++i) {
      dead[i] = is_dead(places.slots[i], places.records[i]);
      if (dead[i]) emptied_.push_back(places.slots[i]);
    }
    if (emptied_.size() > emptied) places.Drop(dead);
    drop_changed(places);
    unchanged_.insert(unchanged_.end(), places.slots, places.slots + places.size);
  });
  std::erase_if(born_, [&, records = store_.map()](Slot slot) {
    if (!is_dead(slot, records[slot])) return false;
    stillborn_.push_back(slot);
    return true;
  });
}

void SlotTable::ForEachChanged(absl::FunctionRef<void(const Places&)> visit) const {
  ForEachPlace(touched_, visit);
  ForEachPlace(born_, visit);
}

void SlotTable::Abandon() {
  stillborn_.insert(stillborn_.end(), born_.begin(), born_.end());
  born_.clear();
  emptied_.clear();
}

RowSet SlotTable::Mark(absl::Span<const Slot> slots) {
  if (slots.empty()) return {};
  marks_.Reset(store_.bound());
  marks_.AddKeys(slots);
  return *marks_.Build();
}

Update& SlotTable::Publish() {
  // A run of like ticks re-uses the pages; those of one large tick go with the next small one.
  copies_.Resize(
      std::min(copies_.page_count(), 2 * touched_.size() / RecordPages::kPageRecords + 8));
  update_.added = Mark(born_);
  update_.removed = Mark(emptied_);
  if (touched_.size() > emptied_.size() + unchanged_.size()) {
    // A re-used slot needs no excluding: it counts as born, and so is never touched.
    const RowSet unchanged = Mark(unchanged_);
    marks_.Reset(store_.bound());
    marks_.AddKeys(touched_);
    update_.modified = *marks_.Build(update_.removed, unchanged);
  }
  if (!emptied_.empty()) rows_ -= update_.removed;
  if (!born_.empty()) rows_ |= update_.added;
  return update_;
}

void SlotTable::ForgetTouches() {
  const RecordPages::Map records = store_.map();
  for (const Slot slot : touched_) kTouch(records[slot]) = 0;
  for (const Slot slot : born_) kTouch(records[slot]) = 0;
}

void SlotTable::DestroyCopies() {
  const RecordPages::Map copies = copies_.map();
  Record chunk[kChunkRows];
  for (size_t first = 0; first < copy_count_; first += kChunkRows) {
    const size_t count = std::min(kChunkRows, copy_count_ - first);
    for (size_t i = 0; i < count; ++i) chunk[i] = copies[first + i];
    layout_.DestroyCopies({chunk, count});
  }
  copy_count_ = 0;
}

void SlotTable::Release(absl::FunctionRef<void(const Places&)> forget) {
  if (!has_tick()) return;
  ForgetTouches();
  DestroyCopies();
  for (const std::vector<Slot>* dead : {&emptied_, &stillborn_}) {
    ForEachPlace(*dead, [&](const Places& places) {
      forget(places);
      layout_.Destroy(places.record_span());
      store_.Free({places.slots, places.size});
    });
  }
  for (auto* list : {&touched_, &born_, &emptied_, &stillborn_, &unchanged_}) ClearScratch(*list);
  update_.added = update_.removed = update_.modified = {};
  update_.modified_columns.clear();
}

size_t SlotTable::TickBytes() const {
  size_t bytes = copies_.MemoryBytes() + marks_.MemoryBytes() + rows_.MemoryBytes();
  for (const auto* list : {&touched_, &born_, &emptied_, &stillborn_, &unchanged_}) {
    bytes += list->capacity() * sizeof(Slot);
  }
  return bytes;
}

size_t SlotTable::HeapBytes(size_t offset) const {
  const RecordLayout::HeapBytes heap_bytes = layout_.HeapBytesOf(offset);
  if (heap_bytes == nullptr) return 0;
  size_t bytes = 0;
  store_.ForEachPage([&](Records records) {
    for (Record record : records) bytes += heap_bytes(record, offset);
  });
  return bytes;
}

}  // namespace tickset
