#include "tickset/rowset/internal/tree_union.h"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/run_algebra.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

// For runs that cover the block several times over. What is still missing soon becomes a short
// list, which skips through the later inputs. Fails if the list grows long instead.
bool TryUniteByGaps(BlockId id, absl::Span<Cursor* const> cursors, TreeWriter& out) {
  Run buffers[2][2 * kMaxRuns];
  absl::Span<const Run> gaps(&kWholeBlock, 1);
  for (size_t i = 0; i < cursors.size() && !gaps.empty(); ++i) {
    if (gaps.size() > kMaxRuns) return false;
    gaps = {buffers[i % 2], SubtractFromRuns(gaps, cursors[i]->block(), buffers[i % 2])};
  }
  out.CommitRuns(id, SubtractFromRuns({kWholeBlock}, Block::OfRuns(gaps), out.runs()));
  return true;
}

void UniteAsWords(BlockId id, absl::Span<Cursor* const> cursors, TreeWriter& out) {
  uint64_t* words = out.words();
  ClearWords(words);
  size_t full_words = 0;
  // Bitmaps go first, as they are the cheapest way to fill the block and be done early.
  for (const bool bitmaps : {true, false}) {
    for (const Cursor* cursor : cursors) {
      if (cursor->block().is_bitmap() != bitmaps) continue;
      ApplyToWords(SetOp::kOr, cursor->block(), words);
      while (full_words < kBlockWords && words[full_words] == ~uint64_t{0}) ++full_words;
      if (full_words == kBlockWords) return out.AppendFull(id, id + 1);
    }
  }
  out.CommitWords(id);
}

// Appends the union of the blocks that two or more cursors are at, and returns where it ends.
BlockId UniteBlocks(absl::Span<Cursor* const> cursors, TreeWriter& out) {
  constexpr uint64_t kFewValues = 64;  // Sorting these is quicker than a pass over a bitmap.
  const BlockId id = cursors[0]->id();
  uint64_t count = 0;
  bool all_arrays = true;
  bool all_runs = true;
  for (const Cursor* cursor : cursors) {
    if (cursor->full()) {
      out.AppendFull(id, cursor->entry_end());
      return cursor->entry_end();
    }
    const Block block = cursor->block();
    count += block.count;
    all_arrays &= block.is_array();
    all_runs &= block.is_runs();
  }
  if (cursors.size() == 2) {
    CombineBlocks(SetOp::kOr, id, cursors[0]->block(), cursors[1]->block(), out);
  } else if (all_arrays && count <= kFewValues) {
    uint16_t* end = out.values();
    for (const Cursor* cursor : cursors) end = std::ranges::copy(cursor->block().values(), end).out;
    std::sort(out.values(), end);
    out.CommitValues(id, std::unique(out.values(), end) - out.values());
  } else if (!all_runs || count < 3 * kBlockKeys || !TryUniteByGaps(id, cursors, out)) {
    UniteAsWords(id, cursors, out);
  }
  return id + 1;
}

// Gives the cursors that are at the lowest block, again and again as they move on. Those that stay
// in step from block to block never go through the heap.
class LowestCursors {
 public:
  explicit LowestCursors(absl::Span<const Node* const> roots)
      : cursors_(roots.begin(), roots.end()) {
    for (Cursor& cursor : cursors_) lowest_.push_back(&cursor);
  }

  // Skips the blocks below `from`. The result is empty at the end.
  absl::Span<Cursor* const> Next(BlockId from) {
    while (NextWaiting() < from) Admit();
    BlockId id = NextWaiting();
    for (Cursor* cursor : lowest_) {
      cursor->Seek(from);
      id = std::min(id, cursor->id());
    }
    if (id == kEndBlock) return {};
    std::erase_if(lowest_, [&](Cursor* cursor) {
      if (cursor->id() != id && !cursor->done()) waiting_.emplace(cursor->id(), cursor);
      return cursor->id() != id;
    });
    while (NextWaiting() == id) Admit();
    return lowest_;
  }
  // The lowest block of the other cursors.
  BlockId NextWaiting() const { return waiting_.empty() ? kEndBlock : waiting_.top().first; }

 private:
  using Waiting = std::pair<BlockId, Cursor*>;
  struct Later {
    bool operator()(const Waiting& a, const Waiting& b) const { return a.first > b.first; }
  };

  void Admit() {
    lowest_.push_back(waiting_.top().second);
    waiting_.pop();
  }

  std::vector<Cursor> cursors_;
  std::vector<Cursor*> lowest_;
  std::priority_queue<Waiting, std::vector<Waiting>, Later> waiting_;
};

}  // namespace

NodePtr Unite(absl::Span<const Node* const> roots) {
  LowestCursors cursors(roots);
  TreeWriter out;
  BlockId written = 0;
  for (auto lowest = cursors.Next(0); !lowest.empty(); lowest = cursors.Next(written)) {
    if (lowest.size() == 1) {
      written = cursors.NextWaiting();
      out.AppendUntil(*lowest[0], written);
    } else {
      written = UniteBlocks(lowest, out);
    }
  }
  return out.Finish();
}

}  // namespace tickset::internal
