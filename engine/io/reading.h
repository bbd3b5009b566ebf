// One way to read a column's text as values.
#pragma once

#include <string>

#include "absl/types/span.h"

#include "tickset/aggregation/column/column_buffer.h"
#include "tickset/engine/io/text_cell.h"

namespace tickset::io {

struct Reading {
  enum class Digits : uint8_t {
    kPlain,         // 1234.5 or 1 234.5
    kGroupedComma,  // Also 1,234.5
    kDecimalComma,  // 1234,5 or 1.234,5
  };
  static constexpr int kShortest = -1;          // 1 and 1.5
  static constexpr int kShortestWithPoint = 0;  // 1.0 and 1.5

  DataType type;
  Digits digits = Digits::kPlain;
  std::string date_format;  // Empty for ISO 8601.
  // Nothing is known of the column yet, so any value refutes the reading.
  bool only_nulls = false;
  // The user asked for the type, so it applies to JSON strings too, and may round.
  bool is_forced = false;

  // 007 is more likely a code than a number, unless the query needs a number.
  bool refuses_leading_zeros = false;

  // For keys and ids: each value has one spelling, so texts that differ never become equal.
  bool is_exact = false;
  int exact_decimals = kShortest;  // Or else how many digits always follow the mark.
  bool exact_is_padded = true;     // 05/01/2025, or else 5/1/2025.
  std::string exact_example;       // The spelling of true, or a timestamp of the one shape.
};

// As in 007 and -01.5.
bool HasLeadingZero(std::string_view number);

// Appends to `out`, which is empty and of the reading's type, the cells up to the first that does
// not fit, and returns how many those are. Strings stay borrowed.
size_t ReadCells(const Reading& reading, absl::Span<const TextCell> cells, ColumnBuffer& out);

}  // namespace tickset::io
