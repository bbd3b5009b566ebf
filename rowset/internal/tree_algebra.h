#pragma once

#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/internal/node.h"
#include "tickset/rowset/internal/set_op.h"

// Set algebra on whole trees. Stretches that only one side has are skipped or shared, never walked.
namespace tickset::internal {

// Combines the blocks from each cursor onwards.
NodePtr Combine(SetOp op, Cursor a, Cursor b);
uint64_t CountCommon(const Node& left, const Node& right);
bool IsSubset(const Node& part, const Node& whole);
bool Overlap(const Node& left, const Node& right);

}  // namespace tickset::internal
