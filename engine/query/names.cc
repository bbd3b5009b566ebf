#include "tickset/engine/query/names.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/tokens.h"

namespace tickset {
namespace {

using query::Quote;

std::string Fold(std::string_view name) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
}

// Insertions, deletions, replacements and swaps of neighbours, within the first bytes of each.
size_t EditDistance(std::string_view a, std::string_view b) {
  constexpr size_t kLongest = 64;
  a = a.substr(0, kLongest);
  b = b.substr(0, kLongest);
  size_t cost[kLongest + 1][kLongest + 1];
  std::iota(cost[0], cost[0] + b.size() + 1, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::string Suggest(absl::Span<const std::string> names, const std::string& wanted) {
  if (names.empty()) return "";
  std::vector<size_t> distances;
  for (const std::string& name : names) distances.push_back(EditDistance(Fold(name), wanted));
  const auto nearest = std::min_element(distances.begin(), distances.end());
  const std::string& name = names[nearest - distances.begin()];
  if (2 * *nearest <= std::max(wanted.size(), name.size())) {
    return absl::StrCat("; did you mean ", Quote(name), "?");
  }
  constexpr size_t kMostListed = 20;
  std::vector<std::string> listed;
  for (const std::string& other : names.subspan(0, kMostListed)) listed.push_back(Quote(other));
  return absl::StrCat("; there are ", absl::StrJoin(listed, ", "),
                      names.size() > kMostListed ? ", ..." : "");
}

// Takes text up to the first of `stops` that is outside brackets, and trims it.
std::string TakeUntil(std::string_view& text, std::string_view stops) {
  size_t length = 0;
  for (int depth = 0; length < text.size(); ++length) {
    if (depth <= 0 && stops.find(text[length]) != std::string_view::npos) break;
    depth += (text[length] == '(') - (text[length] == ')');
  }
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return std::string(absl::StripAsciiWhitespace(taken));
}

absl::StatusOr<std::vector<TaggedName>> ParseItems(std::string_view whole, bool has_tags) {
  const std::string_view stops = has_tags ? ",:" : ",";
  std::vector<TaggedName> items;
  std::string_view text = whole;
  do {
    TaggedName& item = items.emplace_back();
    text = absl::StripLeadingAsciiWhitespace(text);
    const bool is_quoted = text.starts_with('"');
    if (is_quoted) {
      TICKSET_ASSIGN_OR_RETURN(item.name, query::TakeQuoted(text));
    }
    std::string bare = TakeUntil(text, stops);
    if (is_quoted != bare.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("expected names between commas, not ", Quote(whole)));
    }
    if (!is_quoted) item.name = std::move(bare);
    if (absl::ConsumePrefix(&text, ":")) item.tag = TakeUntil(text, ",");
  } while (absl::ConsumePrefix(&text, ","));
  return items;
}

// `arguments` is "P,S" or "P".
absl::StatusOr<DataType> ParseDecimalType(std::string_view arguments) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(arguments, absl::MaxSplits(',', 1));
  int precision = 0;
  int scale = 0;
  if (!absl::SimpleAtoi(parts.first, &precision) ||
      (!parts.second.empty() && !absl::SimpleAtoi(parts.second, &scale)) || precision < 1 ||
      precision > DataType::kMaxPrecision || scale < 0 || scale > precision) {
    return absl::InvalidArgumentError(
        "DECIMAL(P,S) needs a precision P of 1 to 38 and a scale S of 0 to P");
  }
  return DataType::Decimal(precision, scale);
}

}  // namespace

absl::StatusOr<size_t> MatchName(absl::Span<const std::string> names, std::string_view wanted,
                                 std::string_view kind) {
  const std::string folded = Fold(wanted);
  std::vector<size_t> matches;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == wanted) matches.push_back(i);
  }
  const bool is_exact = !matches.empty();
  for (size_t i = 0; !is_exact && i < names.size(); ++i) {
    if (Fold(names[i]) == folded) matches.push_back(i);
  }
  if (matches.size() == 1) return matches[0];
  if (matches.empty()) {
    return absl::NotFoundError(
        absl::StrCat("there is no ", kind, " ", Quote(wanted), Suggest(names, folded)));
  }
  if (is_exact) {
    return absl::InvalidArgumentError(
        absl::StrCat("more than one ", kind, " is named ", Quote(wanted)));
  }
  return absl::InvalidArgumentError(absl::StrCat(Quote(wanted), " could be the ", kind, " ",
                                                 Quote(names[matches[0]]), " or ",
                                                 Quote(names[matches[1]])));
}

std::vector<std::string> ColumnNames(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Field& field : schema) names.push_back(field.name);
  return names;
}

absl::StatusOr<std::vector<std::string>> ParseNameList(std::string_view text) {
  TICKSET_ASSIGN_OR_RETURN(std::vector<TaggedName> items, ParseItems(text, /*has_tags=*/false));
  std::vector<std::string> names;
  names.reserve(items.size());
  for (TaggedName& item : items) names.push_back(std::move(item.name));
  return names;
}

absl::StatusOr<std::vector<TaggedName>> ParseTaggedNames(std::string_view text) {
  return ParseItems(text, /*has_tags=*/true);
}

absl::StatusOr<DataType> ParseType(std::string_view text) {
  const std::pair<std::string_view, DataType> spellings[] = {
      {"BOOLEAN,BOOL,LOGICAL", TypeId::kBool},
      {"TINYINT,INT1", TypeId::kInt8},
      {"SMALLINT,INT2,INT16,SHORT", TypeId::kInt16},
      {"INTEGER,INT,INT4,INT32,SIGNED", TypeId::kInt32},
      {"BIGINT,INT8,INT64,LONG", TypeId::kInt64},
      {"UTINYINT,UINT8", TypeId::kUInt8},
      {"USMALLINT,UINT16", TypeId::kUInt16},
      {"UINTEGER,UINT32", TypeId::kUInt32},
      {"UBIGINT,UINT64", TypeId::kUInt64},
      {"HUGEINT,INT128", DataType::Decimal(DataType::kMaxPrecision, 0)},
      {"FLOAT,REAL,FLOAT4", TypeId::kFloat},
      {"DOUBLE,DOUBLE PRECISION,FLOAT8", TypeId::kDouble},
      {"DECIMAL,NUMERIC", DataType::Decimal(18, 3)},
      {"DATE", TypeId::kDate},
      {"TIMESTAMP,DATETIME,TIMESTAMP_US,TIMESTAMP WITHOUT TIME ZONE",
       DataType::Timestamp(TimeUnit::kMicro)},
      {"TIMESTAMP_S", DataType::Timestamp(TimeUnit::kSecond)},
      {"TIMESTAMP_MS", DataType::Timestamp(TimeUnit::kMilli)},
      {"TIMESTAMP_NS", DataType::Timestamp(TimeUnit::kNano)},
      {"TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE", DataType::Timestamp(TimeUnit::kMicro, "UTC")},
      {"VARCHAR,TEXT,STRING,CHAR", TypeId::kString},
      {"BLOB,BINARY,VARBINARY,BYTEA", TypeId::kBinary},
      {"BITMAP", TypeId::kBitmap},
      {"BITMAP64", TypeId::kBitmap64},
  };
  std::vector<std::string> names;
  std::vector<const DataType*> types;
  for (const auto& [aliases, type] : spellings) {
    for (const std::string_view alias : absl::StrSplit(aliases, ',')) {
      names.emplace_back(alias);
      types.push_back(&type);
    }
  }

  std::string_view arguments = absl::StripAsciiWhitespace(text);
  const std::string name = TakeUntil(arguments, "(");
  TICKSET_ASSIGN_OR_RETURN(const size_t found, MatchName(names, name, "type"));
  const DataType& type = *types[found];
  if (arguments.empty()) return type;
  if (absl::ConsumePrefix(&arguments, "(") && absl::ConsumeSuffix(&arguments, ")")) {
    if (type.id == TypeId::kDecimal) return ParseDecimalType(arguments);
    if (type.id == TypeId::kString) return type;  // As in DuckDB, a length means nothing.
  }
  return absl::InvalidArgumentError(absl::StrCat(Quote(text), " is not a type"));
}

}  // namespace tickset
