#include "tickset/rowset/internal/sort_keys.h"

#include <algorithm>

#include "hwy/contrib/sort/vqsort.h"

namespace tickset::internal {

void SortKeys(absl::Span<RowKey> keys) {
  if (std::ranges::is_sorted(keys)) return;
#if HWY_MAJOR > 1 || HWY_MINOR > 0
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
#else
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
#endif
}

}  // namespace tickset::internal
