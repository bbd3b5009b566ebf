#include "tickset/aggregation/storage/key_index.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/storage/cell_hash.h"

namespace tickset {
namespace {

constexpr auto kAnySlot = [](Slot) { return true; };

// Makes equal keys equal bits.
ColumnView Normalise(const DataType& type, const ColumnView& cells, ColumnBuffer& scratch) {
  if (!type.is_floating() && cells.states == nullptr) return cells;
  scratch.Reset(type);
  VisitCellType(type.id, [&]<typename Cell>(Cell) {
    Cell* out = scratch.Extend<Cell>(cells.size);
    for (size_t i = 0; i < cells.size; ++i) {
      out[i] = cells.has_value(i) ? cells.as<Cell>()[i] : Cell{};
      if constexpr (std::is_floating_point_v<Cell>) out[i] = Canonical(out[i]);
    }
  });
  return {cells.size, scratch.view().values, cells.states};
}

}  // namespace

KeyIndex::KeyIndex(std::vector<StoredColumn*> columns, SlotTable& table)
    : columns_(std::move(columns)),
      table_(table),
      hashes_(table.events()),
      // It differs between runs and tables, so that no fixed set of keys collides.
      seed_(absl::Hash<const void*>()(this)) {
  if (columns_.size() != 1) return;
  const DataType& type = columns_[0]->type();
  if (HasOrdinal(type) && !type.is_floating())
    caches_.emplace(Caches{SmallKeysCache(type), FewKeysCache(type, seed_)});
}

void KeyIndex::Prepare(Keys keys, size_t size, Prepared& out) const {
  out.buffers.resize(keys.size());
  out.keys.resize(keys.size());
  uint64_t* hashes = out.hashes;
  std::fill_n(hashes, size, seed_);
  for (size_t column = 0; column < keys.size(); ++column) {
    const DataType& type = columns_[column]->type();
    const ColumnView cells = out.keys[column] = Normalise(type, keys[column], out.buffers[column]);
    VisitCellWidth(type, [&]<typename Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, std::string_view>) {
        for (const std::string_view cell : absl::Span(cells.as<Cell>(), size)) {
          __builtin_prefetch(cell.data());
          __builtin_prefetch(cell.data() + cell.size());
        }
      }
      for (size_t i = 0; i < size; ++i) {
        hashes[i] = Mix(HashInto(hashes[i], LoadCell<Cell>(cells.values, i)));
      }
    });
    for (size_t i = 0; cells.states != nullptr && i < size; ++i) {
      hashes[i] += static_cast<uint64_t>(cells.states[i]) * seed_;
    }
  }
}

void KeyIndex::FindOrAdd(Keys keys, size_t size, Places& out) {
  out.size = size;
  if (columns_.empty() && !table_.rows().empty()) {
    std::fill_n(out.slots, size, 0);
    std::fill_n(out.records, size, table_.records()[0]);
  } else if (caches_ && caches_->small.Suits(keys[0], table_.records_in_use())) {
    FindOrAddByCache(caches_->small, keys[0], out);
  } else if (caches_ && caches_->few.Suits(keys[0], table_.records_in_use())) {
    FindOrAddByCache(caches_->few, keys[0], out);
  } else {
    FindOrAddByHash(keys, size, out);
  }
}

template <typename Cache>
void KeyIndex::FindOrAddByCache(Cache& cache, const ColumnView& keys, Places& out) {
  uint16_t missed_rows[kChunkRows];
  size_t misses = 0;
  if (cache.Find(keys, out.slots) || keys.states != nullptr) {
    for (size_t i = 0, size = keys.size; i < size; ++i) {
      missed_rows[misses] = i;
      misses += (out.slots[i] == kNoSlot) | !keys.has_value(i);
    }
  }
  if (misses > 0) {
    missed_.Reset(columns_[0]->type());
    Gather(columns_[0]->type(), keys, misses, [&](size_t i) { return missed_rows[i]; }, missed_);
    Places found;
    FindOrAddByHash({missed_.view()}, misses, found);
    cache.Set(missed_.view(), found.slots);
    for (size_t i = 0; i < misses; ++i) out.slots[missed_rows[i]] = found.slots[i];
  }
  table_.Fetch(out);
}

void KeyIndex::FindOrAddByHash(Keys keys, size_t size, Places& out) {
  out.size = size;
  Prepare(keys, size, chunk_);
  Probe(size, out);

  uint8_t collided[kChunkRows];
  const bool any_collided = Compare(chunk_, out, collided);
  for (uint16_t row = 0; any_collided && row < size; ++row) {
    if (collided[row] == 0) continue;
    out.slots[row] = FindExactly(chunk_, row);
    if (out.slots[row] == kNoSlot) {
      hashes_.Insert(chunk_.hashes[row], out.slots[row] = table_.Allocate());
      Places born;
      born.slots[born.size++] = out.slots[row];
      Store(born, &row);
    }
    out.records[row] = table_.records()[out.slots[row]];
  }
}

// Flags the rows whose records hold other keys, and returns whether any does.
bool KeyIndex::Compare(const Prepared& chunk, const Places& places, uint8_t* collided) const {
  std::fill_n(collided, places.size, 0);
  bool any = false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    any |= columns_[i]->Compare(chunk.keys[i], places.record_span(), collided);
  }
  return any;
}

bool KeyIndex::FindAll(Keys keys, Prepared& scratch, absl::Span<Slot> slots) const {
  if (caches_ && keys[0].states == nullptr && !caches_->small.Find(keys[0], slots.data()))
    return true;
  Prepare(keys, slots.size(), scratch);
  Places places;
  places.size = slots.size();
  hashes_.Guess({scratch.hashes, places.size}, places.slots);
  for (size_t i = 0; i < places.size; ++i) {
    if (places.slots[i] != kNoSlot) continue;
    places.slots[i] = hashes_.Find(scratch.hashes[i], kAnySlot);
    if (places.slots[i] == kNoSlot) return false;
  }
  table_.Fetch(places);
  std::copy_n(places.slots, places.size, slots.begin());
  uint8_t collided[kChunkRows];
  return !Compare(scratch, places, collided);
}

// Goes by hashes alone, and so may give a row the slot of another key.
void KeyIndex::Probe(size_t size, Places& out) {
  hashes_.Guess({chunk_.hashes, size}, out.slots);
  uint16_t rows[kChunkRows];
  size_t misses = 0;
  for (size_t i = std::find(out.slots, out.slots + size, kNoSlot) - out.slots; i < size; ++i) {
    rows[misses] = i;
    misses += out.slots[i] == kNoSlot;
  }
  for (size_t i = 0; i < misses; ++i) hashes_.PrefetchRest(chunk_.hashes[rows[i]]);
  Places born;
  for (size_t i = 0; i < misses; ++i) {
    const uint16_t row = rows[i];
    Slot& slot = out.slots[row] = hashes_.Find(chunk_.hashes[row], kAnySlot);
    if (slot != kNoSlot) continue;
    hashes_.Insert(chunk_.hashes[row], slot = table_.Allocate());
    rows[born.size] = row;
    born.slots[born.size++] = slot;
  }
  table_.Fetch(out);
  if (born.size > 0) Store(born, rows);
}

void KeyIndex::Store(Places& born, const uint16_t* rows) {
  table_.Construct(born);
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i]->Write(chunk_.keys[i], born.record_span(), rows);
  }
}

Slot KeyIndex::FindExactly(const Prepared& chunk, size_t row) const {
  return hashes_.Find(chunk.hashes[row], [&](Slot slot) {
    uint8_t differs = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i]->Compare(chunk.keys[i].Slice(row, 1, columns_[i]->type().width()),
                           {table_.records()[slot]}, &differs);
    }
    return differs == 0;
  });
}

Slot KeyIndex::Find(Keys key) const {
  Prepared chunk;
  Prepare(key, 1, chunk);
  return FindExactly(chunk, 0);
}

void KeyIndex::Erase(const Places& places) {
  std::vector<ColumnBuffer> buffers(columns_.size());
  std::vector<ColumnView> keys(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    buffers[i].Reset(columns_[i]->type());
    columns_[i]->Read(places.record_span(), buffers[i]);
    keys[i] = buffers[i].view();
  }
  Prepare(keys, places.size, chunk_);
  hashes_.Erase({chunk_.hashes, places.size}, places.slots);
  if (!caches_) return;
  caches_->small.Erase(keys[0], table_.records_in_use());
  caches_->few.Erase(keys[0]);
}

size_t KeyIndex::MemoryBytes() const {
  return hashes_.MemoryBytes() +
         (caches_ ? caches_->small.MemoryBytes() + caches_->few.MemoryBytes() : 0);
}

}  // namespace tickset
