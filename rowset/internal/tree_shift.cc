#include "tickset/rowset/internal/tree_shift.h"

#include <algorithm>

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/internal/run_algebra.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

constexpr Block kNoBlock = {BlockKind::kArray, 0, 0, nullptr};

// Writes the runs of the values from `first` to `last` plus `offset`, which wraps, after the
// `size` runs that `out` has. Returns the new size.
size_t ShiftRuns(const Block& block, uint32_t first, uint32_t last, uint32_t offset, Run* out,
                 size_t size) {
  return VisitItems(block, [=](auto items) mutable {
    for (size_t i = CountBelow(items, first); i < items.size() && AsRun(items[i]).first <= last;
         ++i) {
      const Run run = {ValueOf(std::max<uint32_t>(AsRun(items[i]).first, first) + offset),
                       ValueOf(std::min<uint32_t>(AsRun(items[i]).last, last) + offset)};
      if (size > 0 && out[size - 1].last + 1 == run.first) {
        out[size - 1].last = run.last;
      } else {
        out[size++] = run;
      }
    }
    return size;
  });
}

// Appends the top `offset` values of `low`, followed by all but the top `offset` of `high`.
void AppendSeam(BlockId id, const Block& low, const Block& high, uint32_t offset, TreeWriter& out) {
  const uint32_t split = kBlockKeys - offset;
  if (low.is_bitmap() || high.is_bitmap()) {
    uint64_t scratch[kBlockWords];  // At most one side needs it.
    ShiftBitmaps(AsWords(low, scratch), AsWords(high, scratch), offset, out.words());
    out.CommitWords(id);
  } else if (low.is_array() && high.is_array()) {
    const auto add = [offset](uint16_t value) { return ValueOf(value + offset); };
    const auto top = low.values().subspan(CountBelow(low.values(), split));
    const auto bottom = high.values().first(CountBelow(high.values(), split));
    std::ranges::transform(bottom, std::ranges::transform(top, out.values(), add).out, add);
    out.CommitValues(id, top.size() + bottom.size());
  } else {
    const size_t size = ShiftRuns(low, split, kMaxValue, offset, out.runs(), 0);
    out.CommitRuns(id, ShiftRuns(high, 0, split - 1, offset, out.runs(), size));
  }
}

}  // namespace

NodePtr Shift(const Node& root, int64_t delta) {
  // Block ids wrap where `blocks` is negative. An id below zero gets no keys, so is never written.
  const auto blocks = static_cast<BlockId>(delta >> kBlockBits);
  const uint32_t offset = ValueOf(delta);
  TreeWriter out;
  Block previous = kNoBlock;
  for (Cursor cursor(&root); !cursor.done();) {
    const BlockId id = cursor.id();
    const BlockId end = cursor.entry_end();
    const Block block = cursor.block();
    cursor.NextEntry();
    if (offset == 0) {
      out.AppendBlock(id + blocks, block);
    } else {
      AppendSeam(id + blocks, previous, block, offset, out);
    }
    out.AppendFull(id + 1 + blocks, end + blocks);
    const bool adjacent = !cursor.done() && cursor.id() == end;
    if (offset != 0 && !adjacent) AppendSeam(end + blocks, block, kNoBlock, offset, out);
    previous = adjacent ? block : kNoBlock;
  }
  return out.Finish();
}

}  // namespace tickset::internal
