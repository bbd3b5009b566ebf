#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace tickset::io {

// Debezium is only read, and a table, which is aligned for people, is only written.
enum class Format { kCsv, kTsv, kJsonLines, kDebezium, kParquet, kArrow, kTable };

// A wrong call, with the nearest name, if there is no such format.
absl::StatusOr<Format> ParseFormat(std::string_view name);

// What the extension stands for, if anything.
std::optional<Format> FormatOfPath(std::string_view path);

// `path` less a final .gz or .zst.
std::string_view WithoutCompressionSuffix(std::string_view path);

}  // namespace tickset::io
