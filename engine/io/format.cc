#include "tickset/engine/io/format.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/query/names.h"

namespace tickset::io {
namespace {

constexpr std::pair<std::string_view, Format> kNames[] = {
    {"csv", Format::kCsv},          {"tsv", Format::kTsv},           {"jsonl", Format::kJsonLines},
    {"ndjson", Format::kJsonLines}, {"json", Format::kJsonLines},    {"parquet", Format::kParquet},
    {"arrow", Format::kArrow},      {"arrows", Format::kArrow},      {"feather", Format::kArrow},
    {"ipc", Format::kArrow},        {"debezium", Format::kDebezium}, {"table", Format::kTable}};

}  // namespace

absl::StatusOr<Format> ParseFormat(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& [known, format] : kNames) names.emplace_back(known);
  TICKSET_ASSIGN_OR_RETURN(const size_t position, WrongCall(MatchName(names, name, "format")));
  return kNames[position].second;
}

std::optional<Format> FormatOfPath(std::string_view path) {
  for (const auto& [name, format] : kNames) {
    if (format == Format::kDebezium || format == Format::kTable) continue;
    if (absl::EndsWithIgnoreCase(path, absl::StrCat(".", name))) return format;
  }
  return std::nullopt;
}

std::string_view WithoutCompressionSuffix(std::string_view path) {
  for (const std::string_view suffix : {".gz", ".zst", ".zstd"}) {
    if (absl::EndsWithIgnoreCase(path, suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

}  // namespace tickset::io
