#pragma once

#include "tickset/rowset/internal/node.h"
#include "tickset/rowset/internal/set_op.h"

// Set algebra on whole trees. Stretches that only one side has are skipped or shared, never walked.
namespace tickset::internal {

NodePtr Combine(SetOp op, const Node& left, const Node& right);
// Takes the blocks of all trees in step, so that each block of the result is written once.
NodePtr Unite(absl::Span<const Node* const> roots);
uint64_t CountCommon(const Node& left, const Node& right);
bool IsSubset(const Node& part, const Node& whole);
bool Overlap(const Node& left, const Node& right);

}  // namespace tickset::internal
