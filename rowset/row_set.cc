#include "tickset/rowset/row_set.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/str_cat.h"

#include "tickset/rowset/internal/range_writer.h"
#include "tickset/rowset/internal/tree_algebra.h"
#include "tickset/rowset/internal/tree_check.h"
#include "tickset/rowset/internal/tree_edit.h"
#include "tickset/rowset/internal/tree_shift.h"
#include "tickset/rowset/internal/tree_union.h"
#include "tickset/rowset/random_builder.h"
#include "tickset/rowset/sequential_builder.h"

namespace tickset {
namespace {

using internal::BaseOf;
using internal::BlockOf;
using internal::Branch;
using internal::CountBefore;
using internal::Cursor;
using internal::Entry;
using internal::Leaf;
using internal::Node;
using internal::SetOp;
using internal::ValueOf;

RowSet OfValidRange(RowRange range) {
  internal::RangeWriter out;
  out.Append(range);
  return RowSet(out.Finish());
}

RowSet Combine(SetOp op, const RowSet& a, const RowSet& b) {
  if (a.empty()) return KeepsRight(op) ? b : RowSet();
  if (b.empty()) return KeepsLeft(op) ? a : RowSet();
  if (a.root().get() == b.root().get()) return KeepsCommon(op) ? a : RowSet();
  return RowSet(internal::Combine(op, Cursor(a.root().get()), Cursor(b.root().get())));
}

bool AreDistinctTrees(const RowSet& a, const RowSet& b) {
  return !a.empty() && !b.empty() && a.root().get() != b.root().get();
}

size_t TreeBytes(const Node& node) {
  if (node.is_leaf()) return node.leaf().AllocatedBytes();
  size_t bytes = sizeof(Branch);
  for (size_t i = 0; i < node.width; ++i) bytes += TreeBytes(*node.branch().children[i]);
  return bytes;
}

}  // namespace

RowSet RowSet::Flat(uint64_t size) {
  return size == 0 ? RowSet() : OfValidRange({0, std::min(size - 1, kMaxRowKey)});
}

absl::StatusOr<RowSet> RowSet::FromRange(RowKey first, RowKey last) {
  const RowRange range = {first, last};
  if (!range.valid()) return CheckRange(range);
  return OfValidRange(range);
}

absl::StatusOr<RowSet> RowSet::FromRanges(absl::Span<const RowRange> ranges) {
  RandomBuilder builder;
  for (const RowRange range : ranges) builder.AddRange(range.first, range.last);
  return builder.Build();
}

absl::StatusOr<RowSet> RowSet::FromKeys(absl::Span<const RowKey> keys) {
  RandomBuilder builder;
  builder.AddKeys(keys);
  return builder.Build();
}

RowSet RowSet::Union(absl::Span<const RowSet> sets) {
  std::vector<const Node*> roots;
  for (const RowSet& set : sets) {
    if (!set.empty()) roots.push_back(set.root_.get());
  }
  return RowSet(internal::Unite(roots));
}

std::optional<RowKey> RowSet::first() const { return Select(0); }

std::optional<RowKey> RowSet::last() const { return Select(size() - 1); }

bool RowSet::Contains(RowKey key) const {
  const Cursor cursor(root_.get(), BlockOf(key));
  return !cursor.done() && cursor.id() == BlockOf(key) && cursor.block().Contains(ValueOf(key));
}

bool RowSet::ContainsRange(RowKey first, RowKey last) const {
  return first > last || (last <= kMaxRowKey && CountInRange(first, last) == last - first + 1);
}

uint64_t RowSet::CountInRange(RowKey first, RowKey last) const {
  return first > last ? 0 : Rank(std::min(last, kMaxRowKey) + 1) - Rank(first);
}

std::optional<uint64_t> RowSet::Find(RowKey key) const {
  return Contains(key) ? std::optional(Rank(key)) : std::nullopt;
}

uint64_t RowSet::Rank(RowKey key) const {
  const internal::BlockId id = BlockOf(key);
  if (empty() || id >= root_->end_block) return size();
  uint64_t rank = 0;
  const Node* node = root_.get();
  while (!node->is_leaf()) {
    const size_t i = node->branch().Find(id);
    rank += node->branch().RankBefore(i);
    node = node->branch().children[i].get();
  }
  const Leaf& leaf = node->leaf();
  const size_t i = leaf.Find(id);
  rank += leaf.RankBefore(i);
  const internal::BlockId found = leaf.entries()[i].id;
  return found > id ? rank : rank + BaseOf(id - found) + leaf.BlockAt(i).Rank(ValueOf(key));
}

std::optional<RowKey> RowSet::Select(uint64_t position) const {
  if (position >= size()) return std::nullopt;
  const Node* node = root_.get();
  while (!node->is_leaf()) {
    const Branch& branch = node->branch();
    const size_t i =
        CountBefore(branch.end_ranks, branch.width, [=](uint64_t end) { return end <= position; });
    position -= branch.RankBefore(i);
    node = branch.children[i].get();
  }
  const Leaf& leaf = node->leaf();
  const size_t i = CountBefore(leaf.entries(), leaf.width,
                               [=](const Entry& entry) { return entry.end_rank <= position; });
  position -= leaf.RankBefore(i);
  return BaseOf(leaf.entries()[i].id + BlockOf(position)) +
         leaf.BlockAt(i).Select(ValueOf(position));
}

std::vector<uint64_t> RowSet::RankEach(absl::Span<const RowKey> keys) const {
  std::vector<uint64_t> ranks(keys.size());
  std::ranges::transform(keys, ranks.begin(), [this](RowKey key) { return Rank(key); });
  return ranks;
}

absl::StatusOr<std::vector<RowKey>> RowSet::SelectEach(absl::Span<const uint64_t> positions) const {
  std::vector<RowKey> keys;
  keys.reserve(positions.size());
  for (const uint64_t position : positions) {
    if (position >= size()) {
      return absl::OutOfRangeError(
          absl::StrCat("there is no position ", position, " in a set of ", size(), " keys"));
    }
    keys.push_back(*Select(position));
  }
  return keys;
}

absl::StatusOr<RowSet> RowSet::Invert(const RowSet& keys) const {
  if (!keys.IsSubsetOf(*this)) {
    return absl::NotFoundError(
        absl::StrCat("the key ", *(keys - *this).first(), " is not in the set"));
  }
  SequentialBuilder positions;
  for (const RowRange range : keys.ranges()) {
    const uint64_t rank = Rank(range.first);
    positions.AppendRange(rank, rank + range.size() - 1);
  }
  return positions.Build();
}

RowSet RowSet::Pick(const RowSet& positions) const {
  SequentialBuilder spans;
  for (const RowRange range : (positions & Flat(size())).ranges()) {
    const RowKey first = *Select(range.first);
    spans.AppendRange(first, range.size() == 1 ? first : *Select(range.last));
  }
  return *this & *spans.Build();
}

RowSet RowSet::PickFromEnd(const RowSet& positions) const {
  SequentialBuilder mirrored;
  for (const RowRange range : (positions & Flat(size())).reverse_ranges()) {
    mirrored.AppendRange(size() - 1 - range.last, size() - 1 - range.first);
  }
  return Pick(*mirrored.Build());
}

RowSet RowSet::SliceByKey(RowKey first, RowKey last) const {
  last = std::min(last, kMaxRowKey);
  return empty() || first > last ? RowSet() : *this & OfValidRange({first, last});
}

RowSet RowSet::SliceByPosition(uint64_t offset, uint64_t count) const {
  if (offset >= size() || count == 0) return {};
  count = std::min(count, size() - offset);
  return count == size() ? *this : SliceByKey(*Select(offset), *Select(offset + count - 1));
}

absl::StatusOr<RowSet> RowSet::Shifted(int64_t delta) const {
  if (empty() || delta == 0) return *this;
  const RowKey edge = delta < 0 ? *first() : *last();
  if (edge + delta > kMaxRowKey) {  // Below zero wraps to above.
    return absl::OutOfRangeError(
        absl::StrCat("a shift by ", delta, " takes the key ", edge,
                     delta < 0 ? " below zero" : " above the largest row key"));
  }
  return RowSet(internal::Shift(*root_, delta));
}

uint64_t RowSet::IntersectionSize(const RowSet& other) const {
  return empty() || other.empty() ? 0 : internal::CountCommon(*root_, *other.root_);
}

bool RowSet::IsSubsetOf(const RowSet& other) const {
  if (empty() || root_.get() == other.root_.get()) return true;
  return !other.empty() && internal::IsSubset(*root_, *other.root_);
}

bool RowSet::Overlaps(const RowSet& other) const {
  return !empty() && !other.empty() && internal::Overlap(*root_, *other.root_);
}

RowSet operator|(const RowSet& a, const RowSet& b) { return Combine(SetOp::kOr, a, b); }
RowSet operator&(const RowSet& a, const RowSet& b) { return Combine(SetOp::kAnd, a, b); }
RowSet operator-(const RowSet& a, const RowSet& b) { return Combine(SetOp::kAndNot, a, b); }
RowSet operator^(const RowSet& a, const RowSet& b) { return Combine(SetOp::kXor, a, b); }

RowSet& RowSet::operator|=(const RowSet& other) {
  if (!AreDistinctTrees(*this, other)) return *this = *this | other;
  internal::ApplyChanges(root_, *other.root_, /*add=*/true);
  return *this;
}

RowSet& RowSet::operator-=(const RowSet& other) {
  if (!AreDistinctTrees(*this, other)) return *this = *this - other;
  internal::ApplyChanges(root_, *other.root_, /*add=*/false);
  return *this;
}

RowSet RowSet::Extract(const RowSet& other) {
  RowSet common = *this & other;
  *this -= common;
  return common;
}

absl::Status RowSet::Update(const RowSet& added, const RowSet& removed) {
  if (added.Overlaps(removed)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the key ", *(added & removed).first(), " is both added and removed"));
  }
  // If `added` is this set, the two are disjoint and removing leaves it as it is.
  *this -= removed;
  *this |= added;
  return absl::OkStatus();
}

absl::Status RowSet::Insert(RowKey key) {
  if (key > kMaxRowKey) return CheckRange({key, key});
  if (!Contains(key)) internal::FlipKey(root_, key, /*add=*/true);
  return absl::OkStatus();
}

absl::Status RowSet::InsertRange(RowKey first, RowKey last) {
  const absl::StatusOr<RowSet> range = FromRange(first, last);
  if (range.ok()) *this |= *range;
  return range.status();
}

void RowSet::Erase(RowKey key) {
  if (Contains(key)) internal::FlipKey(root_, key, /*add=*/false);
}

void RowSet::EraseRange(RowKey first, RowKey last) {
  if (OverlapsRange(first, last)) *this -= OfValidRange({first, std::min(last, kMaxRowKey)});
}

void RowSet::Compact() {
  internal::RangeWriter out;
  for (const RowRange range : ranges()) out.Append(range);
  root_ = out.Finish();
}

absl::Status RowSet::Validate() const {
  return root_ ? internal::CheckTree(*root_) : absl::OkStatus();
}

std::string RowSet::ToString() const {
  std::ostringstream text;
  text << *this;
  return text.str();
}

size_t RowSet::MemoryBytes() const { return sizeof(RowSet) + (root_ ? TreeBytes(*root_) : 0); }

std::ostream& operator<<(std::ostream& out, const RowSet& set) {
  out << '{';
  const char* separator = "";
  for (const RowRange range : set.ranges()) out << std::exchange(separator, ", ") << range;
  return out << '}';
}

}  // namespace tickset
