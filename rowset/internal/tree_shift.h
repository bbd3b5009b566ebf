#pragma once

#include <cstdint>

#include "tickset/rowset/internal/node.h"

namespace tickset::internal {

// A tree with `delta` added to every key. The results must be valid keys.
NodePtr Shift(const Node& root, int64_t delta);

}  // namespace tickset::internal
