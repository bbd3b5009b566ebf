#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace tickset::io {

// Where consecutive rows came from.
struct Origin {
  uint64_t Number(size_t row) const { return numbers.empty() ? first + row : numbers[row]; }
  // As messages give it: "orders.csv, line 7".
  std::string Place(size_t row) const { return PlaceOfNumber(Number(row)); }
  std::string PlaceOfNumber(uint64_t number) const {
    return absl::StrCat(file, ", ", unit, " ", number);
  }

  std::string file;
  std::string_view unit = "line";  // Or "row", in formats that have no lines.
  uint64_t first = 1;
  // One for each row, or none where they count up from `first`.
  std::vector<uint64_t> numbers;
};

}  // namespace tickset::io
