// Names of columns and types, as people write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/aggregation/column/data_type.h"

namespace tickset {

// The position of the one name that equals `wanted`, or else of the one that differs from it only
// in letter case and surrounding spaces. InvalidArgument if several do, and NotFound, with the
// nearest name, if none does. `kind` is for the message.
absl::StatusOr<size_t> MatchName(absl::Span<const std::string> names, std::string_view wanted,
                                 std::string_view kind = "column");

std::vector<std::string> ColumnNames(const Schema& schema);

// The names in `a, b c,"d,e"`, without their quotes.
absl::StatusOr<std::vector<std::string>> ParseNameList(std::string_view text);

struct TaggedName {
  std::string name;
  std::string tag;  // What follows the colon, if there is one.
};

// The items of `a:desc,"b:c",d:DECIMAL(9,2)`. Commas within quotes or brackets do not split.
absl::StatusOr<std::vector<TaggedName>> ParseTaggedNames(std::string_view text);

// One of DuckDB's names for a type, in any letter case, or BITMAP or BITMAP64.
absl::StatusOr<DataType> ParseType(std::string_view text);

}  // namespace tickset
