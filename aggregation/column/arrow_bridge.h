// Batches cross the library's boundary through the Arrow C data interface, as struct arrays.
// Bitmap columns travel as binary, with the field metadata tickset.type = bitmap or bitmap64.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"

#include "tickset/aggregation/column/arrow_abi.h"
#include "tickset/aggregation/column/batch.h"

namespace tickset {

// Reads `schema` and leaves it to the caller. Plain, large, view and dictionary columns all give
// the type of their values. A type with no DataType is Unimplemented, naming the column.
absl::StatusOr<Schema> ImportSchema(const ArrowSchema& schema);

// Moves from `array`, also on failure, and releases it with the last copy or slice of the batch.
// No cell is copied. Offsets and indices are checked, in O(rows + dictionary entries).
// A column whose type has no DataType is left out, if `is_needed` is given and says no to its name.
absl::StatusOr<Batch> ImportBatch(const ArrowSchema& schema, ArrowArray* array,
                                  const std::function<bool(const std::string&)>& is_needed = {});

// The caller must release what these fill in. Exports are copies, and outlive their source.
void ExportSchema(const Schema& schema, ArrowSchema* out);

// Fails as CheckForErrors does, or with OutOfRange if one column has over 2 GiB of text or 2^31
// list elements (export it in slices).
absl::Status ExportBatch(const Batch& batch, ArrowArray* out);

}  // namespace tickset
