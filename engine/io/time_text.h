// Dates and times as people and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tickset/engine/io/reading.h"

namespace tickset::io {

// A longer text is no time, and trying each format on it would copy it each time.
inline constexpr size_t kMaxTimeBytes = 256;

// Days since 1970.
std::optional<int32_t> ParseDate(std::string_view text, const Reading& reading);

// Units since 1970. A guessed type has a zone if and only if every text has an offset.
std::optional<int64_t> ParseTimestamp(std::string_view text, const Reading& reading);

// Whether two timestamps differ only in their digits, and not in those of an offset.
bool HaveSameShape(std::string_view a, std::string_view b);

}  // namespace tickset::io
