// What import and export both know about Arrow's format strings.
#pragma once

#include <string_view>

#include "tickset/aggregation/column/data_type.h"

namespace tickset::arrow_format {

struct Spelling {
  std::string_view format;
  TypeId id;
};

// Types without parameters. The first spelling of each is the one exported.
inline constexpr Spelling kSpellings[] = {
    {"b", TypeId::kBool},   {"c", TypeId::kInt8},     {"s", TypeId::kInt16},
    {"i", TypeId::kInt32},  {"l", TypeId::kInt64},    {"C", TypeId::kUInt8},
    {"S", TypeId::kUInt16}, {"I", TypeId::kUInt32},   {"L", TypeId::kUInt64},
    {"f", TypeId::kFloat},  {"g", TypeId::kDouble},   {"tdD", TypeId::kDate},
    {"u", TypeId::kString}, {"U", TypeId::kString},   {"vu", TypeId::kString},
    {"z", TypeId::kBinary}, {"Z", TypeId::kBinary},   {"vz", TypeId::kBinary},
    {"z", TypeId::kBitmap}, {"z", TypeId::kBitmap64}, {"n", TypeId::kInt32}};

// Indexed by TimeUnit.
inline constexpr std::string_view kTimeUnits = "smun";

inline constexpr std::string_view kTypeKey = "tickset.type";
inline constexpr Spelling kTypeTags[] = {{"bitmap", TypeId::kBitmap},
                                         {"bitmap64", TypeId::kBitmap64}};

}  // namespace tickset::arrow_format
