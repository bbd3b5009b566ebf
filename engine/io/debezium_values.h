// Kafka Connect's encodings of decimals and times, which JSON alone does not explain.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "tickset/aggregation/column/data_type.h"

namespace tickset::io {

// The types that the `schema` of a change event gives the columns of its table, where guessing
// would not find them.
using DebeziumTypes = absl::flat_hash_map<std::string, DataType>;
absl::StatusOr<DebeziumTypes> ParseDebeziumSchema(std::string_view schema);

// The digits of a decimal that is sent as base64 of its unscaled value, if `text` is one.
std::optional<std::string> DecodeDecimal(std::string_view text, int scale);

// The same for a decimal that carries its own scale: {"scale": 2, "value": "BPs="}.
std::optional<std::string> DecodeScaledDecimal(std::string_view object);

// The text of a date or timestamp that is sent as a count since 1970, if `text` is one.
std::optional<std::string> DecodeTime(std::string_view text, const DataType& type);

}  // namespace tickset::io
