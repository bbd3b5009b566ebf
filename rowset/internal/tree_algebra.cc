#include "tickset/rowset/internal/tree_algebra.h"

#include <algorithm>
#include <vector>

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {
namespace {

void KeepOrSkip(bool keep, Cursor& cursor, BlockId end, TreeWriter& out) {
  if (keep) {
    out.AppendUntil(cursor, end);
  } else {
    cursor.Seek(end);
  }
}

// Appends the keys that `cursor` lacks, from its block up to `end`.
void AppendComplement(Cursor& cursor, BlockId end, TreeWriter& out) {
  BlockId next = cursor.id();
  for (; cursor.id() < end; cursor.Seek(next)) {
    out.AppendFull(next, cursor.id());
    if (!cursor.full())
      CombineBlocks(SetOp::kAndNot, cursor.id(), Block::Full(), cursor.block(), out);
    next = std::min(cursor.entry_end(), end);
  }
  out.AppendFull(next, end);
}

// Handles a whole stretch of full blocks. Both cursors are at its start.
void CombineWithFull(bool keep_common, bool keep_rest, Cursor& full, Cursor& other,
                     TreeWriter& out) {
  const BlockId end = full.entry_end();
  if (!keep_rest) {
    KeepOrSkip(keep_common, other, end, out);
  } else if (keep_common) {
    out.AppendFull(full.id(), end);
    other.Seek(end);
  } else {
    AppendComplement(other, end, out);
  }
  full.NextEntry();
}

// Appends the union of the blocks that two or more cursors are at, and returns where it ends.
BlockId UniteBlocks(absl::Span<Cursor* const> cursors, TreeWriter& out) {
  constexpr uint64_t kFewValues = 64;  // Sorting these is quicker than a pass over a bitmap.
  const BlockId id = cursors[0]->id();
  uint64_t count = 0;
  for (const Cursor* cursor : cursors) {
    if (cursor->full()) {
      out.AppendFull(id, cursor->entry_end());
      return cursor->entry_end();
    }
    count += cursor->block().is_array() ? cursor->block().count : kBlockKeys;
  }
  if (cursors.size() == 2) {
    CombineBlocks(SetOp::kOr, id, cursors[0]->block(), cursors[1]->block(), out);
  } else if (count <= kFewValues) {
    uint16_t* end = out.values();
    for (const Cursor* cursor : cursors) end = std::ranges::copy(cursor->block().values(), end).out;
    std::sort(out.values(), end);
    out.CommitValues(id, std::unique(out.values(), end) - out.values());
  } else {
    ClearWords(out.words());
    for (const Cursor* cursor : cursors) ApplyToWords(SetOp::kOr, cursor->block(), out.words());
    out.CommitWords(id);
  }
  return id + 1;
}

// Moves both cursors to the next block that both trees have, and says whether there is one.
bool SeekCommonBlock(Cursor& a, Cursor& b) {
  while (a.id() != b.id()) {
    b.Seek(a.id());
    a.Seek(b.id());
  }
  return !a.done();
}

}  // namespace

NodePtr Combine(SetOp op, const Node& left, const Node& right) {
  TreeWriter out;
  Cursor a(&left);
  Cursor b(&right);
  while (!a.done() || !b.done()) {
    if (a.id() < b.id()) {
      KeepOrSkip(KeepsLeft(op), a, b.id(), out);
    } else if (b.id() < a.id()) {
      KeepOrSkip(KeepsRight(op), b, a.id(), out);
    } else if (&a.leaf() == &b.leaf()) {
      KeepOrSkip(KeepsCommon(op), a, a.leaf().end_block, out);
      b.NextLeaf();
    } else if (a.full()) {
      CombineWithFull(KeepsCommon(op), KeepsLeft(op), a, b, out);
    } else if (b.full()) {
      CombineWithFull(KeepsCommon(op), KeepsRight(op), b, a, out);
    } else {
      CombineBlocks(op, a.id(), a.block(), b.block(), out);
      a.NextEntry();
      b.NextEntry();
    }
  }
  return out.Finish();
}

NodePtr Unite(absl::Span<const Node* const> roots) {
  std::vector<Cursor> cursors(roots.begin(), roots.end());
  std::vector<Cursor*> heap;
  heap.reserve(cursors.size());
  for (Cursor& cursor : cursors) heap.push_back(&cursor);
  const auto later = [](const Cursor* a, const Cursor* b) { return a->id() > b->id(); };
  std::make_heap(heap.begin(), heap.end(), later);

  TreeWriter out;
  BlockId written = 0;
  while (!heap.empty() && !heap.front()->done()) {
    // The cursors at the lowest block go to the back, out of the heap.
    const BlockId id = heap.front()->id();
    size_t waiting = heap.size();
    while (waiting > 0 && heap.front()->id() == id)
      std::pop_heap(heap.begin(), heap.begin() + waiting--, later);
    if (id >= written) {
      if (waiting + 1 == heap.size()) {
        out.AppendUntil(*heap.back(), waiting > 0 ? heap.front()->id() : kEndBlock);
      } else {
        written = UniteBlocks(absl::MakeSpan(heap).subspan(waiting), out);
      }
    }
    while (waiting < heap.size()) {
      heap[waiting]->Seek(written);
      std::push_heap(heap.begin(), heap.begin() + ++waiting, later);
    }
  }
  return out.Finish();
}

uint64_t CountCommon(const Node& left, const Node& right) {
  uint64_t count = 0;
  Cursor a(&left);
  Cursor b(&right);
  while (SeekCommonBlock(a, b)) {
    const BlockId end = std::min(a.entry_end(), b.entry_end());
    count += a.full() && b.full() ? BaseOf(end - a.id()) : CountCommon(a.block(), b.block());
    a.Seek(end);
  }
  return count;
}

bool IsSubset(const Node& part, const Node& whole) {
  if (part.size > whole.size) return false;
  Cursor a(&part);
  Cursor b(&whole, a.id());
  for (; !a.done(); b.Seek(a.id())) {
    if (a.id() != b.id()) return false;
    if (&a.leaf() == &b.leaf()) {
      a.NextLeaf();
    } else if (b.full()) {
      a.Seek(b.entry_end());
    } else {
      const Block block = a.block();
      if (CountCommon(block, b.block()) != block.count) return false;
      a.NextEntry();
    }
  }
  return true;
}

bool Overlap(const Node& left, const Node& right) {
  Cursor a(&left, right.first_block);
  Cursor b(&right, a.id());
  for (; SeekCommonBlock(a, b); a.NextEntry()) {
    if (a.full() || b.full() || CountCommon(a.block(), b.block()) > 0) return true;
  }
  return false;
}

}  // namespace tickset::internal
