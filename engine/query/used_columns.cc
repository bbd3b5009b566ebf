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

bool NeedsNumbers(const Syntax& call) {
  if (call.kind != Syntax::Kind::kCall) return false;
  if (IsAggregate(call)) {
    return IsAnyOf(call.name, {"sum", "abs_sum", "avg", "var", "std", "var_pop", "std_pop", "wsum",
                               "wavg", "approx_quantile"});
  }
  if (IsAnyOf(call.name, {"<", "<=", ">", ">=", "BETWEEN"})) {
    return std::any_of(call.arguments.begin(), call.arguments.end(),
                       [](const Syntax& other) { return other.kind == Syntax::Kind::kNumber; });
  }
  return AllScalarFunctions().at(call.name).takes_only_numbers;
}

// Whether the result of `call` may be its argument `i` as it is spelled.
bool PassesOn(const Syntax& call, size_t i) {
  if (call.kind == Syntax::Kind::kCast) return call.type.id == TypeId::kString;
  const bool is_last = i + 1 == call.arguments.size();
  if (IsAnyOf(call.name, {"CASE WHEN", "if"})) return i % 2 == 1 || is_last;
  if (call.name == "CASE") return (i > 0 && i % 2 == 0) || is_last;
  return IsAnyOf(call.name, {"coalesce", "nullif", "||"});
}

// Resolves names as a Scope will, but with no types.
class UseFinder {
 public:
  // The positions of the input columns whose cells an expression may give unchanged.
  using Origins = std::set<size_t>;

  explicit UseFinder(absl::Span<const std::string> names) : names_(names.begin(), names.end()) {}

  absl::Status Define(const NamedSyntax& definition) {
    TICKSET_ASSIGN_OR_RETURN(Origins origins, Read(definition.syntax));
    if (std::ranges::count(names_, definition.name) == 0) names_.push_back(definition.name);
    definitions_[definition.name] = std::move(origins);
    return absl::OkStatus();
  }

  absl::Status Use(const std::string& name, bool UsedColumn::* use) {
    TICKSET_ASSIGN_OR_RETURN(const Origins origins, Find(name));
    Mark(origins, use);
    return absl::OkStatus();
  }

  absl::StatusOr<Origins> Read(const Syntax& syntax) {
    Origins origins;
    if (syntax.kind == Syntax::Kind::kColumn) {
      TICKSET_ASSIGN_OR_RETURN(origins, Find(syntax.name));
      Mark(origins, &UsedColumn::is_read);
    }
    const bool needs_numbers = NeedsNumbers(syntax);
    for (size_t i = 0; i < syntax.arguments.size(); ++i) {
      const Syntax& argument = syntax.arguments[i];
      TICKSET_ASSIGN_OR_RETURN(Origins inner, Read(argument));
      if (needs_numbers && argument.kind == Syntax::Kind::kColumn && !IsDefined(argument.name)) {
        Mark(inner, &UsedColumn::needs_number);
      }
      if (IsAnyOf(syntax.name, {"count_distinct", "distinct", "unique"})) {
        Mark(inner, &UsedColumn::is_key);
      }
      if (PassesOn(syntax, i)) origins.merge(inner);
    }
    return origins;
  }

  std::vector<UsedColumn> Result() const {
    std::vector<UsedColumn> columns;
    columns.reserve(used_.size());
    for (const auto& [position, used] : used_) columns.push_back(used);
    return columns;
  }

 private:
  absl::StatusOr<Origins> Find(const std::string& name) const {
    TICKSET_ASSIGN_OR_RETURN(const size_t position, MatchName(names_, name));
    const auto definition = definitions_.find(names_[position]);
    return definition == definitions_.end() ? Origins{position} : definition->second;
  }

  bool IsDefined(const std::string& name) const {
    return definitions_.contains(names_[*MatchName(names_, name)]);
  }

  void Mark(const Origins& origins, bool UsedColumn::* use) {
    for (const size_t position : origins) {
      used_.try_emplace(position, UsedColumn{position}).first->second.*use = true;
    }
  }

  std::vector<std::string> names_;
  std::map<std::string, Origins> definitions_;
  std::map<size_t, UsedColumn> used_;
};

}  // namespace

absl::StatusOr<std::vector<UsedColumn>> FindUsedColumns(const ParsedSource& source,
                                                        const ParsedView& view,
                                                        absl::Span<const std::string> names) {
  UseFinder finder(names);
  for (const std::string& id : source.id) {
    TICKSET_RETURN_IF_ERROR(finder.Use(id, &UsedColumn::is_id));
  }
  for (const NamedSyntax& definition : view.with)
    TICKSET_RETURN_IF_ERROR(finder.Define(definition));
  if (source.last_span) TICKSET_RETURN_IF_ERROR(finder.Use(source.time, &UsedColumn::is_read));
  if (view.where) TICKSET_RETURN_IF_ERROR(finder.Read(*view.where).status());
  for (const std::string& key : view.by) {
    const absl::Status status = finder.Use(key, &UsedColumn::is_key);
    if (absl::IsNotFound(status) && key.ends_with(')')) {
      return absl::NotFoundError(absl::StrCat(
          status.message(), " (to group by an expression, first name it as a computed column)"));
    }
    TICKSET_RETURN_IF_ERROR(status);
  }
  for (const Syntax* call : view.AggregateCalls()) {
    TICKSET_RETURN_IF_ERROR(finder.Read(*call).status());
  }
  return finder.Result();
}

}  // namespace tickset::query
