#pragma once

#include "absl/types/span.h"

#include "tickset/rowset/row_key.h"

namespace tickset::internal {

void SortKeys(absl::Span<RowKey> keys);

}  // namespace tickset::internal
