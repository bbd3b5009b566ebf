#include "tickset/rowset/row_set.h"

#include <algorithm>

#include "tickset/rowset/internal/range_writer.h"
#include "tickset/rowset/internal/tree_algebra.h"
#include "tickset/rowset/random_builder.h"

namespace tickset {
namespace {

using internal::BaseOf;
using internal::BlockOf;
using internal::Branch;
using internal::CountBefore;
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
  return RowSet(internal::Combine(op, *a.root(), *b.root()));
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

std::optional<RowKey> RowSet::first() const { return Select(0); }

std::optional<RowKey> RowSet::last() const { return Select(size() - 1); }

bool RowSet::Contains(RowKey key) const {
  const internal::Cursor cursor(root_.get(), BlockOf(key));
  return !cursor.done() && cursor.id() == BlockOf(key) && cursor.block().Contains(ValueOf(key));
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

RowSet RowSet::SliceByKey(RowKey first, RowKey last) const {
  last = std::min(last, kMaxRowKey);
  return empty() || first > last ? RowSet() : *this & OfValidRange({first, last});
}

RowSet RowSet::SliceByPosition(uint64_t offset, uint64_t count) const {
  if (offset >= size() || count == 0) return {};
  count = std::min(count, size() - offset);
  return count == size() ? *this : SliceByKey(*Select(offset), *Select(offset + count - 1));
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

size_t RowSet::MemoryBytes() const { return sizeof(RowSet) + (root_ ? TreeBytes(*root_) : 0); }

std::ostream& operator<<(std::ostream& out, const RowSet& set) {
  out << '{';
  const char* separator = "";
  for (const RowRange range : set.ranges()) out << std::exchange(separator, ", ") << range;
  return out << '}';
}

}  // namespace tickset
