#pragma once

#include <cstdint>

#include "tickset/rowset/internal/block.h"
#include "tickset/rowset/internal/set_op.h"

namespace tickset::internal {

class TreeWriter;

// Appends `left op right` to `out` as block `id`.
void CombineBlocks(SetOp op, BlockId id, const Block& left, const Block& right, TreeWriter& out);

// How many values the two blocks have in common.
uint32_t CountCommon(const Block& left, const Block& right);

// Overwrites kBlockWords words with the block's bitmap.
void CopyToWords(const Block& block, uint64_t* words);
// The block's own words, or else `scratch` filled with them.
const uint64_t* AsWords(const Block& block, uint64_t* scratch);

// Sets (kOr), flips (kXor) or clears (kAndNot) the block's values in kBlockWords words.
void ApplyToWords(SetOp op, const Block& block, uint64_t* words);

}  // namespace tickset::internal
