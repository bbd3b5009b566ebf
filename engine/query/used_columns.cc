#include "tickset/engine/query/used_columns.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/functions.h"
#include "tickset/engine/query/names.h"

namespace tickset::query {
namespace {

bool IsAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// How `call` uses a column that is directly one of its arguments.
UsedColumn UseBy(const Syntax& call) {
  UsedColumn use{.is_read = true};
  if (call.kind != Syntax::Kind::kCall) return use;
  use.is_key = IsAnyOf(call.name, {"count_distinct", "distinct", "unique"});
  if (IsAggregate(call)) {
    use.needs_number = IsAnyOf(call.name, {"sum", "abs_sum", "avg", "var", "std", "var_pop",
                                           "std_pop", "wsum", "wavg", "approx_quantile"});
  } else if (IsAnyOf(call.name, {"<", "<=", ">", ">=", "BETWEEN"})) {
    use.needs_number = std::any_of(call.arguments.begin(), call.arguments.end(),
                                   [](const Syntax& s) { return s.kind == Syntax::Kind::kNumber; });
  } else {
    use.needs_number = AllScalarFunctions().at(call.name).takes_only_numbers;
  }
  return use;
}

// Resolves names as a Scope will, but with no types.
class UseFinder {
 public:
  explicit UseFinder(absl::Span<const std::string> names)
      : names_(names.begin(), names.end()) {}

  void Define(const std::string& name) {
    if (std::find(names_.begin(), names_.end(), name) == names_.end()) names_.push_back(name);
    defined_.insert(name);
  }

  absl::Status Use(const std::string& name, const UsedColumn& use) {
    TICKSET_ASSIGN_OR_RETURN(const size_t position, MatchName(names_, name));
    if (defined_.contains(names_[position])) return absl::OkStatus();
    UsedColumn& used = used_[position];
    used = {position, used.is_id || use.is_id, used.is_key || use.is_key,
            used.is_read || use.is_read, used.needs_number || use.needs_number};
    return absl::OkStatus();
  }

  absl::Status UseAll(const Syntax& syntax, const UsedColumn& use = {.is_read = true}) {
    if (syntax.kind == Syntax::Kind::kColumn) return Use(syntax.name, use);
    if (syntax.arguments.empty()) return absl::OkStatus();
    const UsedColumn inner = UseBy(syntax);
    for (const Syntax& argument : syntax.arguments) {
      TICKSET_RETURN_IF_ERROR(UseAll(argument, inner));
    }
    return absl::OkStatus();
  }

  std::vector<UsedColumn> Result() const {
    std::vector<UsedColumn> columns;
    columns.reserve(used_.size());
    for (const auto& [position, used] : used_) columns.push_back(used);
    return columns;
  }

 private:
  std::vector<std::string> names_;
  std::set<std::string> defined_;
  std::map<size_t, UsedColumn> used_;
};

}  // namespace

absl::StatusOr<std::vector<UsedColumn>> FindUsedColumns(const ParsedSource& source,
                                                        const ParsedView& view,
                                                        absl::Span<const std::string> names) {
  UseFinder finder(names);
  for (const std::string& id : source.id) TICKSET_RETURN_IF_ERROR(finder.Use(id, {.is_id = true}));
  for (const NamedSyntax& definition : view.with) {
    TICKSET_RETURN_IF_ERROR(finder.UseAll(definition.syntax));
    finder.Define(definition.name);
  }
  if (source.last_span) TICKSET_RETURN_IF_ERROR(finder.Use(source.time, {.is_read = true}));
  if (view.where) TICKSET_RETURN_IF_ERROR(finder.UseAll(*view.where));
  for (const std::string& key : view.by) {
    const absl::Status status = finder.Use(key, {.is_key = true});
    if (absl::IsNotFound(status) && key.ends_with(')')) {
      return absl::NotFoundError(absl::StrCat(
          status.message(), " (to group by an expression, first name it as a computed column)"));
    }
    TICKSET_RETURN_IF_ERROR(status);
  }
  for (const Syntax* call : view.AggregateCalls()) TICKSET_RETURN_IF_ERROR(finder.UseAll(*call));
  return finder.Result();
}

}  // namespace tickset::query
