#include "tickset/engine/query/parsed_view.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/bitmaps/bitmap_functions.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/binder.h"
#include "tickset/engine/query/functions.h"
#include "tickset/engine/query/names.h"

namespace tickset::query {
namespace {

// What other databases call some of the aggregates.
constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
    {"mean", "avg"},
    {"stddev", "std"},
    {"stddev_samp", "std"},
    {"stddev_pop", "std_pop"},
    {"variance", "var"},
    {"var_samp", "var"},
    {"quantile_cont", "quantile"},
    {"weighted_avg", "wavg"},
};

absl::Status UnknownFunction(const std::string& name, bool may_aggregate) {
  std::vector<std::string> names;
  if (may_aggregate) {
    for (const auto& [known, function] : AllAggregates()) names.push_back(known);
  }
  for (const auto& [known, function] : AllScalarFunctions()) {
    if (known[0] >= 'a' && known[0] <= 'z') names.push_back(known);
  }
  const absl::Status status = MatchName(names, name, "function").status();
  return absl::InvalidArgumentError(status.message());
}

absl::Status CheckArgumentCount(const Syntax& call, size_t least, size_t most) {
  const size_t given = call.arguments.size();
  if (least <= given && given <= most) return absl::OkStatus();
  const std::string wanted = least == most                  ? absl::StrCat(least)
                             : most == ScalarFunction::kAny ? absl::StrCat(least, " or more")
                                                            : absl::StrCat(least, " or ", most);
  return absl::InvalidArgumentError(absl::StrCat(
      call.name, " takes ", wanted, most == 1 ? " argument" : " arguments", ", not ", given));
}

absl::Status CheckCall(Syntax& call, bool may_aggregate) {
  for (const auto& [alias, name] : kAliases) {
    if (call.name == alias) call.name = name;
  }
  if (!IsAggregate(call)) {
    const auto found = AllScalarFunctions().find(call.name);
    if (found == AllScalarFunctions().end()) return UnknownFunction(call.name, may_aggregate);
    return CheckArgumentCount(call, found->second.min_arguments, found->second.max_arguments);
  }
  if (!may_aggregate) {
    return absl::InvalidArgumentError(
        absl::StrCat("the aggregate ", call.name, " cannot be used where one row is seen"));
  }
  const AggregateFunction& function = AllAggregates().at(call.name);
  return CheckArgumentCount(call, function.min_columns + function.parameters,
                            function.max_columns + function.parameters);
}

absl::Status CheckCalls(Syntax& syntax, bool may_aggregate) {
  if (syntax.kind == Syntax::Kind::kCall) TICKSET_RETURN_IF_ERROR(CheckCall(syntax, may_aggregate));
  for (Syntax& argument : syntax.arguments) {
    TICKSET_RETURN_IF_ERROR(CheckCalls(argument, may_aggregate && !IsAggregate(syntax)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Syntax>> ParseCondition(const std::string& text, bool may_aggregate) {
  if (text.empty()) return std::nullopt;
  absl::StatusOr<Syntax> syntax = ParseExpression(text);
  TICKSET_RETURN_IF_ERROR(
      InText(text, syntax.ok() ? CheckCalls(*syntax, may_aggregate) : syntax.status()));
  return *std::move(syntax);
}

absl::StatusOr<std::vector<NamedSyntax>> ParseColumns(const std::vector<std::string>& texts,
                                                      bool may_aggregate) {
  std::vector<NamedSyntax> columns;
  for (const std::string& text : texts) {
    absl::StatusOr<NamedSyntax> column = ParseNamedExpression(text);
    TICKSET_RETURN_IF_ERROR(
        InText(text, column.ok() ? CheckCalls(column->syntax, may_aggregate) : column.status()));
    if (!may_aggregate && !column->is_named) {
      return InText(text, absl::InvalidArgumentError("a computed column is NAME=EXPR"));
    }
    columns.push_back(*std::move(column));
  }
  return columns;
}

void FindAggregates(const Syntax& syntax, std::vector<const Syntax*>& calls) {
  if (IsAggregate(syntax)) calls.push_back(&syntax);
  for (const Syntax& argument : syntax.arguments) FindAggregates(argument, calls);
}

}  // namespace

const FunctionTable& AllAggregates() {
  static const FunctionTable functions = [] {
    FunctionTable all = BuiltinFunctions();
    AddBitmapFunctions(all);
    return all;
  }();
  return functions;
}

std::vector<const Syntax*> ParsedView::AggregateCalls() const {
  std::vector<const Syntax*> calls;
  for (const NamedSyntax& column : aggregates) FindAggregates(column.syntax, calls);
  if (having) FindAggregates(*having, calls);
  return calls;
}

absl::StatusOr<ParsedView> ParseView(const ViewText& text) {
  ParsedView view{.keep_empty_groups = text.keep_empty_groups};
  TICKSET_ASSIGN_OR_RETURN(view.with, ParseColumns(text.with, /*may_aggregate=*/false));
  TICKSET_ASSIGN_OR_RETURN(view.where, ParseCondition(text.where, /*may_aggregate=*/false));
  TICKSET_ASSIGN_OR_RETURN(view.by, ParseNameLists(text.by));
  TICKSET_ASSIGN_OR_RETURN(view.aggregates, ParseColumns(text.aggregates, /*may_aggregate=*/true));
  TICKSET_ASSIGN_OR_RETURN(view.having, ParseCondition(text.having, /*may_aggregate=*/true));
  if (view.by.empty() && view.aggregates.empty()) {
    return absl::InvalidArgumentError("a query needs a key or an aggregate, such as count()");
  }
  // Planning is quadratic in these.
  constexpr size_t kMaxColumns = 2048;
  if (std::max({view.by.size(), view.with.size(), view.aggregates.size(),
                view.AggregateCalls().size()}) > kMaxColumns) {
    return absl::InvalidArgumentError(
        absl::StrCat("a query may have at most ", kMaxColumns,
                     " each of keys, computed columns and aggregates"));
  }
  return view;
}

absl::StatusOr<std::vector<std::string>> ParseNameLists(const std::vector<std::string>& lists) {
  std::vector<std::string> all;
  for (const std::string& list : lists) {
    TICKSET_ASSIGN_OR_RETURN(const std::vector<std::string> names, ParseNameList(list));
    all.insert(all.end(), names.begin(), names.end());
  }
  return all;
}

}  // namespace tickset::query
