// Aggregates whose results are Roaring bitmaps, in the optional target tickset::bitmaps.
#pragma once

#include "tickset/aggregation/function_table.h"

namespace tickset {

// Adds these, each of which is null for a group with no values:
//
//   bitmap(x), bitmap64(x)       The set of the ids in an integer column. An id below 0, or from
//                                2^32 or 2^63 on, puts the cell in error.
//   bitmap_or(b), bitmap_and(b)  The union and intersection of bitmaps, as bytes or base64. A file
//                                need not say which format it holds, so both are taken, and a cell
//                                is 64-bit if any of its rows is. A damaged one puts it in error.
//
// A change costs in proportion to the ids of its row, and for bitmap_and those of an average row.
// The bytes of the other three are built only when read.
void AddBitmapFunctions(FunctionTable& functions);

}  // namespace tickset
