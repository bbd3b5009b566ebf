#include "tickset/aggregation/bitmaps/id_rows.h"

#include <string>

namespace tickset::bitmaps {
namespace {

// Returns whether `id` is in the set afterwards.
bool Toggle(roaring::Roaring64Map& set, uint64_t id) {
  return set.addChecked(id) || !set.removeChecked(id);
}

std::string BytesOf(const roaring::Roaring64Map& set) {
  std::string bytes(set.getSizeInBytes(), '\0');
  set.write(bytes.data());
  return bytes;
}

void PutMap(roaring::Roaring64Map set, StateWriter& out) {
  set.runOptimize();
  out.PutBytes(BytesOf(set));
}

roaring::Roaring64Map TakeMap(StateReader& in) {
  const std::string_view bytes = in.TakeBytes();
  if (!in.Require(FromRoaring(bytes, RoaringWidth::k64).ok())) return {};
  return roaring::Roaring64Map::readSafe(bytes.data(), bytes.size());
}

}  // namespace

void IdJournal::Record(uint64_t id, int sign) {
  constexpr size_t kLongestList = size_t{1} << 20;
  latest_.push_back(id);
  growth_ += sign;
  if (latest_.size() < kLongestList) return;
  for (const uint64_t listed : latest_) Toggle(earlier_, listed);
  latest_.clear();
}

void IdJournal::Record(const roaring::Roaring64Map& ids, int sign) {
  earlier_ ^= ids;
  growth_ += sign * static_cast<int64_t>(ids.cardinality());
}

roaring::Roaring64Map IdJournal::Toggled() const {
  roaring::Roaring64Map toggled = earlier_;
  for (const uint64_t id : latest_) Toggle(toggled, id);
  return toggled;
}

bool IdRows::Add(uint64_t id) {
  const bool is_new = ids_.addChecked(id);
  if (is_new) journal_.Record(id, 1);
  return is_new;
}

bool IdRows::Erase(uint64_t id) {
  const bool was_there = ids_.removeChecked(id);
  if (was_there) journal_.Record(id, -1);
  return was_there;
}

void IdRows::Clear() {
  journal_.Record(ids_, -1);
  ids_.clear();
}

std::optional<Bitmap> IdRows::At(Moment moment) const {
  roaring::Roaring64Map previous;
  if (moment == Moment::kPrevious) previous = ids_ ^ journal_.Toggled();
  const roaring::Roaring64Map& ids = moment == Moment::kPrevious ? previous : ids_;
  if (ids.isEmpty()) return std::nullopt;
  return Bitmap{*FromRoaring(BytesOf(ids), RoaringWidth::k64)};
}

void IdRows::Save(StateWriter& out) const { PutMap(ids_, out); }

roaring::Roaring64Map IdRows::MergeIds(StateReader& in) {
  const roaring::Roaring64Map ids = TakeMap(in);
  const roaring::Roaring64Map added = ids - ids_;
  journal_.Record(added, 1);
  ids_ |= added;
  return ids - added;
}

void CountedIdRows::Add(int64_t id) {
  if (distinct_.Add(id)) return;
  for (roaring::Roaring64Map& digit : digits_) {
    if (Toggle(digit, id)) return;
  }
  Toggle(digits_.emplace_back(), id);
}

bool CountedIdRows::Remove(int64_t id) {
  for (size_t lowest = 0; lowest < digits_.size(); ++lowest) {
    if (!digits_[lowest].removeChecked(static_cast<uint64_t>(id))) continue;
    for (size_t i = 0; i < lowest; ++i) Toggle(digits_[i], id);
    while (!digits_.empty() && digits_.back().isEmpty()) digits_.pop_back();
    return true;
  }
  return distinct_.Erase(id);
}

void CountedIdRows::Clear() {
  distinct_.Clear();
  digits_.clear();
}

void CountedIdRows::Save(StateWriter& out) const {
  distinct_.Save(out);
  out.PutUnsigned(digits_.size());
  for (const roaring::Roaring64Map& digit : digits_) PutMap(digit, out);
}

void CountedIdRows::Merge(StateReader& in) {
  MergeDigits(in, TakeMap, distinct_.MergeIds(in), digits_);
}

size_t CountedIdRows::HeapBytes() const {
  size_t bytes = distinct_.HeapBytes();
  for (const roaring::Roaring64Map& digit : digits_)
    bytes += sizeof(digit) + digit.getSizeInBytes();
  return bytes;
}

}  // namespace tickset::bitmaps
