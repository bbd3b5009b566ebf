#include "tickset/rowset/row_key.h"

#include "absl/strings/str_cat.h"

namespace tickset {

absl::Status CheckRange(RowRange range) {
  if (range.valid()) return absl::OkStatus();
  if (range.first > range.last) {
    return absl::InvalidArgumentError(
        absl::StrCat("the range [", range.first, ", ", range.last, "] is reversed"));
  }
  return absl::OutOfRangeError(
      absl::StrCat("the key ", range.last, " is above the largest row key, 2^63 - 1"));
}

std::ostream& operator<<(std::ostream& out, RowRange range) {
  out << range.first;
  return range.first == range.last ? out : out << '-' << range.last;
}

}  // namespace tickset
