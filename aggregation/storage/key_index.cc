#include "tickset/aggregation/storage/key_index.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"

#include "tickset/aggregation/column/sort_key.h"

namespace tickset {
namespace {

constexpr uint64_t kDirectKeys = uint64_t{1} << 16;

uint64_t Mix(uint64_t word) {
  const UInt128 product = UInt128{word} * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

template <typename Cell>
uint64_t HashInto(uint64_t hash, Cell cell) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return Mix(hash ^ absl::Hash<std::string_view>()(cell));
  } else if constexpr (std::is_same_v<Cell, UInt128>) {
    return Mix(Mix(hash ^ static_cast<uint64_t>(cell)) ^ static_cast<uint64_t>(cell >> 64));
  } else {
    return Mix(hash ^ cell);
  }
}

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

// Calls `visit` with the cells as unsigned integers, where they are integers.
template <typename Visitor>
void VisitIntegers(const DataType& type, const ColumnView& cells, Visitor visit) {
  VisitCellWidth(type, [&]<typename Cell>(Cell) {
    if constexpr (sizeof(Cell) <= sizeof(uint64_t)) visit(absl::Span(cells.as<Cell>(), cells.size));
  });
}

}  // namespace

KeyIndex::KeyIndex(std::vector<StoredColumn*> columns, SlotTable& table)
    : columns_(std::move(columns)),
      table_(table),
      hashes_(table.events()),
      // It differs between runs and tables, so that no fixed set of keys collides.
      seed_(absl::Hash<const void*>()(this)),
      can_be_direct_(columns_.size() == 1 && HasOrdinal(columns_[0]->type()) &&
                     !columns_[0]->type().is_floating()) {}

void KeyIndex::Prepare(Keys keys, size_t size, Prepared& out) const {
  out.buffers.resize(keys.size());
  out.keys.resize(keys.size());
  uint64_t* hashes = out.hashes;
  std::fill_n(hashes, size, seed_);
  for (size_t column = 0; column < keys.size(); ++column) {
    const DataType& type = columns_[column]->type();
    const ColumnView cells = out.keys[column] = Normalise(type, keys[column], out.buffers[column]);
    VisitCellWidth(type, [&]<typename Cell>(Cell) {
      for (size_t i = 0; i < size; ++i)
        hashes[i] = HashInto(hashes[i], LoadCell<Cell>(cells.values, i));
    });
    for (size_t i = 0; cells.states != nullptr && i < size; ++i) {
      hashes[i] += static_cast<uint64_t>(cells.states[i]) * seed_;
    }
  }
  for (size_t i = 0; i < size; ++i) hashes_.Prefetch(hashes[i] = Mix(hashes[i]));
}

void KeyIndex::FindOrAdd(Keys keys, size_t size, Places& out) {
  out.size = size;
  if (FindDirectly(keys, size, out)) return;
  Prepare(keys, size, chunk_);
  Probe(size, out);

  uint8_t collided[kChunkRows];
  std::fill_n(collided, size, 0);
  bool any_collided = false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    any_collided |= columns_[i]->Compare(chunk_.keys[i], out.record_span(), collided);
  }
  for (uint16_t row = 0; any_collided && row < size; ++row) {
    if (collided[row] == 0) continue;
    if ((out.slots[row] = FindExactly(chunk_, row)) == kNoSlot) {
      hashes_.Insert(chunk_.hashes[row], out.slots[row] = table_.Allocate());
      Places born;
      born.Append(out.slots[row], table_.records()[out.slots[row]]);
      Store(born, &row);
    }
    out.records[row] = table_.records()[out.slots[row]];
  }
  if (can_be_direct_) SetDirect(keys[0], out.slots);
}

// Goes by hashes alone, and so may give a row the slot of another key.
void KeyIndex::Probe(size_t size, Places& out) {
  Places born;
  uint16_t born_rows[kChunkRows];
  RecordPages::Map records = table_.records();
  for (size_t i = 0; i < size; ++i) {
    const uint64_t hash = chunk_.hashes[i];
    Slot slot = hashes_.Find(hash, [](Slot) { return true; });
    if (slot == kNoSlot) [[unlikely]] {
      hashes_.Insert(hash, slot = table_.Allocate());
      records = table_.records();
      born_rows[born.size] = i;
      born.Append(slot, records[slot]);
    }
    out.slots[i] = slot;
    out.records[i] = records[slot];
    records.Prefetch(out.records[i]);
  }
  if (born.size > 0) Store(born, born_rows);
}

void KeyIndex::Store(const Places& born, const uint16_t* rows) {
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
  for (size_t i = 0; i < places.size; ++i) hashes_.Erase(chunk_.hashes[i], places.slots[i]);
  if (direct_.empty()) return;
  VisitIntegers(columns_[0]->type(), keys[0], [&](auto cells) {
    for (const uint64_t key : cells) {
      if (key < direct_.size()) direct_[key] = kNoSlot;
    }
  });
}

bool KeyIndex::FindDirectly(Keys keys, size_t size, Places& out) const {
  if (columns_.empty() && !table_.rows().empty()) {
    std::fill_n(out.slots, size, 0);
    std::fill_n(out.records, size, table_.records()[0]);
    return true;
  }
  if (direct_.empty() || keys[0].states != nullptr) return false;
  size_t found = 0;
  VisitIntegers(columns_[0]->type(), keys[0], [&](auto cells) {
    const RecordPages::Map records = table_.records();
    const absl::Span<const Slot> direct = direct_;
    size_t i = 0;
    for (; i < size && cells[i] < direct.size() && direct[cells[i]] != kNoSlot; ++i) {
      out.records[i] = records[out.slots[i] = direct[cells[i]]];
    }
    found = i;
  });
  return found == size;
}

void KeyIndex::SetDirect(const ColumnView& keys, const Slot* slots) {
  if (keys.states != nullptr) return;
  VisitIntegers(columns_[0]->type(), keys, [&](auto cells) {
    if (cells[0] >= kDirectKeys) return;
    const uint64_t largest = *std::max_element(cells.begin(), cells.end());
    if (largest >= kDirectKeys) return;
    if (largest >= direct_.size()) direct_.resize(std::bit_ceil(largest + 1), kNoSlot);
    for (size_t i = 0; i < cells.size(); ++i) direct_[cells[i]] = slots[i];
  });
}

}  // namespace tickset
