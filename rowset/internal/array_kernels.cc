#include "tickset/rowset/internal/array_kernels.h"

#include <algorithm>

namespace tickset::internal {

size_t CombineArrays(SetOp op, absl::Span<const uint16_t> a, absl::Span<const uint16_t> b,
                     uint16_t* out) {
  switch (op) {
    case SetOp::kAnd:
      return std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), out) - out;
    case SetOp::kOr:
      return std::set_union(a.begin(), a.end(), b.begin(), b.end(), out) - out;
    case SetOp::kAndNot:
      return std::set_difference(a.begin(), a.end(), b.begin(), b.end(), out) - out;
    default:
      return std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(), out) - out;
  }
}

}  // namespace tickset::internal
