#include "tickset/aggregation/storage/record_layout.h"

#include <algorithm>
#include <cstring>

namespace tickset {
namespace {

// Calls `move(offset, width)` for pieces of constant width that cover a record. They compile to
// single moves, where one memcpy of a variable size would be a call for each record.
template <typename Mover>
void CoverRecord(size_t stride, Mover move) {
  constexpr std::integral_constant<size_t, 16> kWide;
  if (stride < kWide) return move(0, std::integral_constant<size_t, RecordLayout::kAlignment>());
  for (size_t offset = 0; offset + kWide < stride; offset += kWide) {
    move(offset, kWide);
    asm volatile("");  // Keeps the compiler from turning the loop back into that call.
  }
  move(stride - kWide, kWide);
}

}  // namespace

size_t RecordLayout::Place(size_t size, size_t alignment) {
  const auto is_free = [&](size_t offset) {
    const auto end = taken_.begin() + std::min(offset + size, taken_.size());
    return std::find(taken_.begin() + offset, end, true) == end;
  };
  size_t offset = size < kAlignment ? 0 : taken_.size();
  while (!is_free(offset)) offset += alignment;
  taken_.resize(std::max(taken_.size(), (offset + size + kAlignment - 1) & -kAlignment));
  std::fill_n(taken_.begin() + offset, size, true);
  return offset;
}

void RecordLayout::Construct(Records records) const {
  const size_t bytes = stride();
  for (Record record : records) {
    CoverRecord(bytes, [=](size_t at, auto width) { std::memset(record + at, 0, width); });
  }
  for (const Hooks& hooks : hooks_) {
    if (hooks.construct) hooks.construct(records, hooks.offset);
  }
}

void RecordLayout::Destroy(Records records) const {
  for (const Hooks& hooks : hooks_) {
    if (hooks.destroy) hooks.destroy(records, hooks.offset);
  }
}

void RecordLayout::Copy(Records from, Records to) const {
  const size_t bytes = stride();
  for (size_t i = 0; i < from.size(); ++i) {
    CoverRecord(bytes, [source = from[i], target = to[i]](size_t at, auto width) {
      std::memcpy(target + at, source + at, width);
    });
  }
  size_t done = 0;
  try {
    for (; done < hooks_.size(); ++done) {
      if (hooks_[done].copy) hooks_[done].copy(from, to, hooks_[done].offset);
    }
  } catch (...) {
    DestroyCopies({hooks_.data(), done}, to);
    throw;
  }
}

void RecordLayout::DestroyCopies(Records copies) const { DestroyCopies(hooks_, copies); }

void RecordLayout::DestroyCopies(absl::Span<const Hooks> members, Records copies) {
  for (const Hooks& hooks : members) {
    if (hooks.copy && hooks.destroy) hooks.destroy(copies, hooks.offset);
  }
}

bool RecordLayout::needs_destroying() const {
  return std::ranges::any_of(hooks_, [](const Hooks& hooks) { return hooks.destroy != nullptr; });
}

RecordLayout::HeapBytes RecordLayout::HeapBytesOf(size_t offset) const {
  const auto found = std::ranges::find(hooks_, offset, &Hooks::offset);
  return found == hooks_.end() ? nullptr : found->heap_bytes;
}

}  // namespace tickset
