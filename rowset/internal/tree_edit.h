#pragma once

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// Adds `key` to a tree that lacks it, or removes it from one that has it. Nodes that nobody shares
// are changed in place. `root` may be or become null.
void FlipKey(NodePtr& root, RowKey key, bool add);

}  // namespace tickset::internal
