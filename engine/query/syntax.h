// Expressions as they were written, before names and types are known.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/aggregation/column/data_type.h"

namespace tickset::query {

// Everything that walks an expression recurses, so nesting is limited. Each operator of a chain
// such as a + b + c, and each WHEN of a CASE, is a level.
inline constexpr int kMaxDepth = 500;

struct Syntax {
  enum class Kind : uint8_t { kColumn, kNull, kBool, kNumber, kString, kCall, kCast };

  Kind kind = Kind::kNull;
  // A column's name, a literal, or the lower-case name of a function. Operators are functions too,
  // under names that no call can spell.
  std::string name;
  std::vector<Syntax> arguments;
  DataType type;     // What a kCast gives.
  std::string text;  // Of a call, a cast or a whole expression, as it was written.
  int depth = 1;
};

absl::StatusOr<Syntax> ParseExpression(std::string_view text);

struct NamedSyntax {
  std::string name;
  bool is_named = false;  // If not, `name` is the expression's text.
  Syntax syntax;
};

// [NAME=]EXPR
absl::StatusOr<NamedSyntax> ParseNamedExpression(std::string_view text);

}  // namespace tickset::query
