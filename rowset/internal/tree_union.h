#pragma once

#include "absl/types/span.h"

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// Takes the blocks of all trees in step, so that each block of the result is written once.
NodePtr Unite(absl::Span<const Node* const> roots);

}  // namespace tickset::internal
