#pragma once

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// Adds `key` to a tree that lacks it, or removes it from one that has it. Nodes that nobody shares
// are changed in place. `root` may be or become null.
void FlipKey(NodePtr& root, RowKey key, bool add);

// Adds or removes the keys of `changes`, which is another tree than the non-null `root`. A few keys
// in each bitmap, which is what a tick does to a dense set, are changed in place.
void ApplyChanges(NodePtr& root, const Node& changes, bool add);

}  // namespace tickset::internal
