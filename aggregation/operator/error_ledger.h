#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "tickset/aggregation/state_codec.h"
#include "tickset/aggregation/storage/record_store.h"
#include "tickset/aggregation/ticking_table.h"

namespace tickset {

// Counts each group's input cells that are in error, so that an error leaves with its last row.
// It lies apart from the records because it is nearly always empty.
class ErrorLedger {
 public:
  bool empty() const { return counts_.empty() && before_.empty(); }
  bool changed() const { return !before_.empty(); }

  // It counts even below zero, so that it can be undone, but then returns false.
  bool Count(Slot slot, size_t lane, const std::string& cause, int64_t change);
  // The first cause in text order, so that it does not depend on history. Null if there is none.
  const std::string* Cause(Slot slot, size_t lane, Moment moment) const;

  void Save(Slot slot, StateWriter& out) const;
  // With kNoSlot, it only reads the errors, to see whether they are sound.
  void Merge(Slot slot, size_t lanes, StateReader& in);
  size_t MemoryBytes() const;

  // Takes every error out, as a change of this tick.
  void Clear();
  void EndTick() { before_.clear(); }
  // For a slot that is freed.
  void Forget(Slot slot);

 private:
  void Remember(Slot slot, size_t lane);

  // Abseil's B-tree leaks when an allocation fails.
  std::map<std::tuple<Slot, size_t, std::string>, int64_t> counts_;
  std::map<std::pair<Slot, size_t>, std::optional<std::string>> before_;
};

}  // namespace tickset
