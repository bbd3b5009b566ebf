#include "tickset/aggregation/storage/direct_cache.h"

#include <algorithm>

namespace tickset {
namespace {

constexpr size_t kAlwaysAllowed = size_t{1} << 16;
// Growing copies the array, and that must stay a short pause.
constexpr size_t kNeverAbove = size_t{1} << 21;

size_t KeyLimit(size_t key_count) {
  return std::clamp(key_count + key_count / 4, kAlwaysAllowed, kNeverAbove);
}

// Calls `visit` with the cells as unsigned integers.
template <typename Visitor>
void VisitKeys(const DataType& type, const ColumnView& cells, Visitor visit) {
  VisitCellWidth(type, [&]<typename Cell>(Cell) {
    if constexpr (sizeof(Cell) <= sizeof(uint64_t)) visit(absl::Span(cells.as<Cell>(), cells.size));
  });
}

}  // namespace

bool DirectCache::Suits(const ColumnView& keys, size_t key_count) {
  key_limit_ = KeyLimit(key_count);
  bool suits = false;
  VisitKeys(type_, keys, [&](auto cells) {
    const uint64_t limit = std::max(key_limit_, slots_.size() - 1);
    suits = cells.front() < limit && cells[cells.size() / 2] < limit && cells.back() < limit;
  });
  return suits;
}

size_t DirectCache::Find(const ColumnView& keys, Slot* slots, uint16_t* missed_rows) const {
  Slot all_bits = 0;
  VisitKeys(type_, keys, [&](auto cells) {
    const Slot* by_key = slots_.data();
    const uint64_t last = slots_.size() - 1;
    Slot seen = 0;
    for (size_t i = 0; i < cells.size(); ++i)
      seen |= slots[i] = by_key[std::min<uint64_t>(cells[i], last)];
    all_bits = seen;
  });
  if (all_bits != kNoSlot && keys.states == nullptr) return 0;
  size_t misses = 0;
  for (size_t i = 0, size = keys.size; i < size; ++i) {
    missed_rows[misses] = i;
    misses += (slots[i] == kNoSlot) | !keys.has_value(i);
  }
  return misses;
}

void DirectCache::Set(const ColumnView& keys, const Slot* slots) {
  VisitKeys(type_, keys, [&](auto cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const uint64_t key = cells[i];
      if (!keys.has_value(i)) continue;
      if (key >= slots_.size() - 1) {
        if (key >= key_limit_) continue;
        slots_.reserve(key + key / 8 + 2);
        slots_.resize(slots_.capacity(), kNoSlot);
      }
      slots_[key] = slots[i];
    }
  });
}

void DirectCache::Erase(const ColumnView& keys, size_t key_count) {
  if (slots_.size() > 4 * KeyLimit(key_count)) slots_ = std::vector{kNoSlot};
  VisitKeys(type_, keys, [&](auto cells) {
    for (const uint64_t key : cells) slots_[std::min<uint64_t>(key, slots_.size() - 1)] = kNoSlot;
  });
}

}  // namespace tickset
