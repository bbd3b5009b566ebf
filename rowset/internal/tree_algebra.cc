#include "tickset/rowset/internal/tree_algebra.h"

#include <algorithm>

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/internal/tree_writer.h"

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

// Moves both cursors to the next block that both trees have, and says whether there is one.
bool SeekCommonBlock(Cursor& a, Cursor& b) {
  while (a.id() != b.id()) {
    b.Seek(a.id());
    a.Seek(b.id());
  }
  return !a.done();
}

}  // namespace

NodePtr Combine(SetOp op, Cursor a, Cursor b) {
  TreeWriter out;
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
