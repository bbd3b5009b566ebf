// Figures for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tickset::cli {

std::string FormatCount(uint64_t count);                         // 1,234,567
std::string FormatCount(uint64_t count, std::string_view noun);  // 1 line, 2 lines
std::string FormatSeconds(double seconds);                       // 12.3 ms
std::string FormatBytes(uint64_t bytes);                         // 12.3 MB

}  // namespace tickset::cli
