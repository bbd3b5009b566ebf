#include "tickset/aggregation/storage/slot_caches.h"

#include <algorithm>
#include <bit>

#include "tickset/aggregation/column/column_source.h"
#include "tickset/aggregation/storage/cell_hash.h"

namespace tickset {
namespace {

constexpr size_t kAlwaysAllowed = size_t{1} << 16;
// Growing copies the array, and that must stay a short pause.
constexpr size_t kNeverAbove = size_t{1} << 21;

size_t KeyLimit(size_t key_count) {
  return std::clamp(key_count + key_count / 4, kAlwaysAllowed, kNeverAbove);
}

constexpr size_t kMostFewKeys = 4096;
constexpr size_t kPairsPerKey = 4;

size_t PairNumber(uint64_t key, uint64_t seed, size_t pairs) {
  return Mix(key ^ seed) & (pairs - 1);
}

// Calls `visit` with the cells as unsigned integers.
template <typename Visitor>
void VisitKeys(const DataType& type, const ColumnView& cells, Visitor visit) {
  VisitCellWidth(type, [&]<typename Cell>(Cell) {
    if constexpr (sizeof(Cell) <= sizeof(uint64_t)) visit(absl::Span(cells.as<Cell>(), cells.size));
  });
}

}  // namespace

bool SmallKeysCache::Suits(const ColumnView& keys, size_t key_count) {
  key_limit_ = KeyLimit(key_count);
  bool suits = false;
  VisitKeys(type_, keys, [&](auto cells) {
    const uint64_t limit = std::max(key_limit_, slots_.size() - 1);
    suits = cells.front() < limit && cells[cells.size() / 2] < limit && cells.back() < limit;
  });
  return suits;
}

bool SmallKeysCache::Find(const ColumnView& keys, Slot* slots) const {
  Slot all_bits = 0;
  VisitKeys(type_, keys, [&](auto cells) {
    const Slot* by_key = slots_.data();
    const uint64_t last = slots_.size() - 1;
    Slot seen = 0;
    for (size_t i = 0; i < cells.size(); ++i)
      seen |= slots[i] = by_key[std::min<uint64_t>(cells[i], last)];
    all_bits = seen;
  });
  return all_bits == kNoSlot;
}

void SmallKeysCache::Set(const ColumnView& keys, const Slot* slots) {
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

void SmallKeysCache::Erase(const ColumnView& keys, size_t key_count) {
  if (slots_.size() > 4 * KeyLimit(key_count)) slots_ = std::vector{kNoSlot};
  VisitKeys(type_, keys, [&](auto cells) {
    for (const uint64_t key : cells) slots_[std::min<uint64_t>(key, slots_.size() - 1)] = kNoSlot;
  });
}

bool FewKeysCache::Suits(const ColumnView& keys, size_t key_count) {
  if (key_count > kMostFewKeys) {
    pairs_ = std::vector<Pair>();
  } else if (keys.size == kChunkRows && pairs_.size() < kPairsPerKey * key_count) {
    pairs_.assign(std::bit_ceil(kPairsPerKey * key_count), {});
  }
  return !pairs_.empty();
}

bool FewKeysCache::Find(const ColumnView& keys, Slot* slots) const {
  Slot all_bits = 0;
  VisitKeys(type_, keys, [&, pairs = absl::MakeSpan(pairs_), seed = seed_](auto cells) {
    Slot seen = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      const Pair& pair = pairs[PairNumber(cells[i], seed, pairs.size())];
      seen |= slots[i] = (pair.slots[0] | -Slot{pair.keys[0] != cells[i]}) &
                         (pair.slots[1] | -Slot{pair.keys[1] != cells[i]});
    }
    all_bits = seen;
  });
  return all_bits == kNoSlot;
}

void FewKeysCache::Set(const ColumnView& keys, const Slot* slots) {
  VisitKeys(type_, keys, [&](auto cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      Pair& pair = pairs_[PairNumber(cells[i], seed_, pairs_.size())];
      if (!keys.has_value(i) || pair.slots[0] == slots[i]) continue;
      pair = {{cells[i], pair.keys[0]}, {slots[i], pair.slots[0]}};
    }
  });
}

void FewKeysCache::Erase(const ColumnView& keys) {
  if (pairs_.empty()) return;
  VisitKeys(type_, keys, [&](auto cells) {
    for (const uint64_t key : cells) pairs_[PairNumber(key, seed_, pairs_.size())] = {};
  });
}

}  // namespace tickset
