#include "tickset/aggregation/operator/error_ledger.h"

namespace tickset {

bool ErrorLedger::Count(Slot slot, size_t lane, const std::string& cause, int64_t change) {
  Remember(slot, lane);
  const auto entry = counts_.try_emplace({slot, lane, cause}, 0).first;
  const int64_t count = entry->second += change;
  if (count == 0) counts_.erase(entry);
  return count >= 0;
}

const std::string* ErrorLedger::Cause(Slot slot, size_t lane, Moment moment) const {
  if (moment == Moment::kPrevious) {
    if (const auto kept = before_.find({slot, lane}); kept != before_.end()) {
      return kept->second ? &*kept->second : nullptr;
    }
  }
  const auto entry = counts_.lower_bound({slot, lane, {}});
  if (entry == counts_.end()) return nullptr;
  const auto& [found_slot, found_lane, cause] = entry->first;
  return found_slot == slot && found_lane == lane ? &cause : nullptr;
}

// Each lane's number is put as one more, and a zero ends them.
void ErrorLedger::Save(Slot slot, StateWriter& out) const {
  const auto end = counts_.lower_bound({slot + 1, 0, {}});
  for (auto entry = counts_.lower_bound({slot, 0, {}}); entry != end; ++entry) {
    out.PutUnsigned(std::get<1>(entry->first) + 1);
    out.PutBytes(std::get<2>(entry->first));
    out.PutUnsigned(entry->second);
  }
  out.PutUnsigned(0);
}

void ErrorLedger::Merge(Slot slot, size_t lanes, StateReader& in) {
  for (size_t lane; (lane = in.TakeUnsigned(lanes)) != 0;) {
    const std::string cause(in.TakeBytes());
    const int64_t rows = in.TakeRows();
    if (slot != kNoSlot) Count(slot, lane - 1, cause, rows);
  }
}

size_t ErrorLedger::MemoryBytes() const {
  size_t bytes = 0;
  for (const auto& entry : counts_) bytes += sizeof(entry) + std::get<2>(entry.first).size();
  return bytes;
}

void ErrorLedger::Clear() {
  for (const auto& [key, count] : counts_) Remember(std::get<0>(key), std::get<1>(key));
  counts_.clear();
}

void ErrorLedger::Forget(Slot slot) {
  counts_.erase(counts_.lower_bound({slot, 0, {}}), counts_.lower_bound({slot + 1, 0, {}}));
}

void ErrorLedger::Remember(Slot slot, size_t lane) {
  const auto [kept, is_new] = before_.try_emplace({slot, lane});
  if (!is_new) return;
  if (const std::string* cause = Cause(slot, lane, Moment::kCurrent)) kept->second = *cause;
}

}  // namespace tickset
