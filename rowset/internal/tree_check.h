#pragma once

#include "absl/status/status.h"

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// Internal, with the reason, if the tree breaks an invariant.
absl::Status CheckTree(const Node& root);

}  // namespace tickset::internal
