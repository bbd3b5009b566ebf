// Numbers as people and spreadsheets write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tickset/engine/io/reading.h"

namespace tickset::io {

// `text` as std::from_chars takes it: with a decimal point, and no plus sign or grouping.
// Groups must be of three digits.
std::optional<std::string> PlainNumber(std::string_view text, Reading::Digits digits);

// Whether `text`, which is a plain number, is the one spelling of `value` that has these decimals.
bool IsOneSpelling(std::string_view text, double value, int decimals);

// Whether a plain number has the fewest digits that give `value`, wherever its point is.
bool HasShortestDigits(std::string_view text, double value);

// The unscaled value of a plain number. Digits that do not fit round half up, or else fail.
std::optional<Int128> ParseDecimal(std::string_view text, const DataType& type, bool may_round);

}  // namespace tickset::io
