// The clauses of a view, parsed and checked as far as can be without the columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tickset/engine/query/plan.h"
#include "tickset/engine/query/syntax.h"

namespace tickset::query {

// The built-in aggregates and those of bitmaps.
const FunctionTable& AllAggregates();

inline bool IsAggregate(const Syntax& syntax) {
  return syntax.kind == Syntax::Kind::kCall && AllAggregates().contains(syntax.name);
}

// Every call is of a function that exists, with a fitting number of arguments. Aggregates are only
// in `aggregates` and `having`, and not within each other.
struct ParsedView {
  // The calls of aggregates, wherever they are.
  std::vector<const Syntax*> AggregateCalls() const;

  std::vector<NamedSyntax> with;
  std::optional<Syntax> where;
  std::vector<std::string> by;
  std::vector<NamedSyntax> aggregates;
  std::optional<Syntax> having;
  bool keep_empty_groups = false;
};

absl::StatusOr<ParsedView> ParseView(const ViewText& text);

// The names of several lists, end to end.
absl::StatusOr<std::vector<std::string>> ParseNameLists(const std::vector<std::string>& lists);

}  // namespace tickset::query
