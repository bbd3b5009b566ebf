#include "tickset/engine/query/view_planner.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/binder.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

// Builds the chain filter, computed keys and arguments, group-by, filter, computed results.
class ViewPlanner {
 public:
  ViewPlanner(Graph& graph, const TickingTable& parent, const ParsedView& view, Scope rows)
      : graph_(graph), view_(view), rows_(std::move(rows)), table_(&parent) {
    for (const Field& field : parent.schema()) taken_names_.insert(field.name);
  }

  absl::StatusOr<PlannedView> Build(const PlanOptions& options) && {
    TICKSET_RETURN_IF_ERROR(ResolveShownNames());
    if (view_.where) TICKSET_RETURN_IF_ERROR(AddFilter("where", rows_, *view_.where));
    for (const Scope::Entry& key : keys_) TICKSET_RETURN_IF_ERROR(AddKey(key));
    for (const Syntax* call : view_.AggregateCalls()) TICKSET_RETURN_IF_ERROR(AddAggregate(*call));
    TICKSET_RETURN_IF_ERROR(AddGroupBy(options));
    TICKSET_RETURN_IF_ERROR(AddResults());
    planned_.result = table_;
    planned_.key_count = keys_.size();
    return std::move(planned_);
  }

 private:
  GroupBySpec& spec() { return planned_.pipeline.group_by; }

  absl::Status ResolveShownNames() {
    std::set<std::string> shown;
    const auto show = [&](const std::string& name) {
      taken_names_.insert(name);
      return shown.insert(name).second ? absl::OkStatus()
                                       : absl::InvalidArgumentError(absl::StrCat(
                                             "two columns of the result are named ", Quote(name)));
    };
    for (const std::string& name : view_.by) {
      absl::StatusOr<Scope::Entry> key = rows_.Find(name);
      if (!key.ok()) return key.status();
      TICKSET_RETURN_IF_ERROR(show(name));
      taken_names_.insert(key->name);
      keys_.push_back(*std::move(key));
    }
    for (const NamedSyntax& column : view_.aggregates) {
      TICKSET_RETURN_IF_ERROR(show(column.name));
      if (IsAggregate(column.syntax)) aggregate_columns_[&column.syntax] = column.name;
    }
    return absl::OkStatus();
  }

  // For a column that is not shown, but that messages may name.
  std::string HelperName(std::string name) {
    while (!taken_names_.insert(name).second) name += "#";
    return name;
  }

  absl::Status AddColumn(const std::string& name, const Expression& value, std::string_view text) {
    ComputedColumn column = ToColumn(value, {name, value.type}, Excerpt(text));
    TICKSET_ASSIGN_OR_RETURN(table_, graph_.AddComputed(*table_, column));
    row_steps().push_back(std::move(column));
    return absl::OkStatus();
  }

  verify::RowSteps& row_steps() {
    verify::Pipeline& pipeline = planned_.pipeline;
    return planned_.group_by == nullptr ? pipeline.before_grouping : pipeline.after_grouping;
  }

  absl::Status AddFilter(const std::string& clause, const Scope& scope, const Syntax& syntax) {
    TICKSET_ASSIGN_OR_RETURN(const Expression value, scope.Bind(syntax));
    const absl::StatusOr<Expression> condition = AsCondition(value);
    TICKSET_RETURN_IF_ERROR(InText(syntax.text, condition.status()));
    const std::string name = HelperName(clause);
    TICKSET_RETURN_IF_ERROR(AddColumn(name, *condition, syntax.text));
    TICKSET_ASSIGN_OR_RETURN(table_, graph_.AddFilter(*table_, name));
    row_steps().back().field.role = Field::Role::kGuard;
    planned_.steps.push_back({clause, table_});
    return absl::OkStatus();
  }

  // The text of the definition of `name`, which is not a column of the parent.
  std::string_view DefinitionOf(const std::string& name) const {
    const auto is_it = [&](const NamedSyntax& definition) { return definition.name == name; };
    return std::find_if(view_.with.rbegin(), view_.with.rend(), is_it)->syntax.text;
  }

  absl::Status AddKey(const Scope::Entry& key) {
    const bool hides_column = !key.is_column && FindColumn(table_->schema(), key.name).ok();
    const std::string& name =
        spec().keys.emplace_back(hides_column ? HelperName(key.name) : key.name);
    if (key.is_column) return absl::OkStatus();
    argument_columns_[{Syntax::Kind::kColumn, key.name}] = name;
    return AddColumn(name, key.value, DefinitionOf(key.name));
  }

  // The column that holds an aggregate's argument. Equal arguments get one, so that their
  // aggregates share state.
  absl::StatusOr<std::string> ArgumentColumn(const Syntax& argument) {
    std::string label = argument.arguments.empty() ? argument.name : argument.text;
    std::string_view text = label;
    if (argument.kind == Syntax::Kind::kColumn) {
      TICKSET_ASSIGN_OR_RETURN(const Scope::Entry entry, rows_.Find(argument.name));
      if (entry.is_column) return entry.name;
      label = entry.name;
      text = DefinitionOf(label);
    }
    const auto [column, is_new] = argument_columns_.try_emplace({argument.kind, label});
    if (is_new) {
      TICKSET_ASSIGN_OR_RETURN(const Expression value, rows_.Bind(argument));
      column->second = HelperName(label);
      TICKSET_RETURN_IF_ERROR(AddColumn(column->second, value, text));
    }
    return column->second;
  }

  absl::StatusOr<double> Parameter(const Syntax& call, const Syntax& argument) const {
    TICKSET_ASSIGN_OR_RETURN(const Expression value, rows_.Bind(argument));
    if (value.type.is_numeric()) {
      const Value number = CastNumber(value, TypeId::kDouble).constant.value_or(Null{});
      if (std::holds_alternative<double>(number)) return RealOf(number);
    }
    return InText(call.text,
                  absl::InvalidArgumentError("the last argument must be a constant number"));
  }

  absl::Status AddAggregate(const Syntax& call) {
    AggregateSpec aggregate{.function = call.name};
    const size_t columns = call.arguments.size() - AllAggregates().at(call.name).parameters;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      if (i < columns) {
        TICKSET_ASSIGN_OR_RETURN(aggregate.columns.emplace_back(),
                                 ArgumentColumn(call.arguments[i]));
      } else {
        TICKSET_ASSIGN_OR_RETURN(aggregate.parameters.emplace_back(),
                                 Parameter(call, call.arguments[i]));
      }
    }
    const auto [column, is_helper] = aggregate_columns_.try_emplace(&call);
    if (is_helper) {
      for (const AggregateSpec& other : spec().aggregates) {
        if (other.function == aggregate.function && other.columns == aggregate.columns &&
            other.parameters == aggregate.parameters) {
          column->second = other.name;
          return absl::OkStatus();
        }
      }
      column->second = HelperName(call.text);
    }
    aggregate.name = column->second;
    spec().aggregates.push_back(std::move(aggregate));
    return absl::OkStatus();
  }

  absl::Status AddGroupBy(const PlanOptions& options) {
    spec().functions = AllAggregates();
    spec().keep_empty_groups = view_.keep_empty_groups;
    spec().initial_groups = options.initial_groups;
    spec().logger = options.logger;
    spec().slow_tick = options.slow_tick;
    spec().executor = options.executor;
    spec().mergeable = options.mergeable;
    TICKSET_ASSIGN_OR_RETURN(planned_.group_by, graph_.AddGroupBy(*table_, spec()));
    table_ = planned_.group_by;
    planned_.steps.push_back({"group by", table_});
    return absl::OkStatus();
  }

  absl::Status AddResults() {
    std::map<std::string, Expression> inputs;
    for (const Field& field : table_->schema()) inputs.emplace(field.name, Input(field));
    Scope groups("key or aggregate");
    for (const auto& [call, name] : aggregate_columns_) groups.DefineAggregate(*call, inputs[name]);

    // Each shown column may use those before it.
    for (size_t i = 0; i < keys_.size(); ++i) {
      TICKSET_RETURN_IF_ERROR(Show(groups, view_.by[i], inputs[spec().keys[i]], view_.by[i]));
    }
    for (const NamedSyntax& column : view_.aggregates) {
      TICKSET_ASSIGN_OR_RETURN(const Expression value, groups.Bind(column.syntax));
      TICKSET_RETURN_IF_ERROR(Show(groups, column.name, value, column.syntax.text));
    }
    return view_.having ? AddFilter("having", groups, *view_.having) : absl::OkStatus();
  }

  absl::Status Show(Scope& groups, const std::string& name, const Expression& value,
                    std::string_view text) {
    if (!FindColumn(table_->schema(), name).ok()) {
      TICKSET_RETURN_IF_ERROR(AddColumn(name, value, text));
    }
    planned_.visible_columns.push_back(*FindColumn(table_->schema(), name));
    groups.Define({name, value});
    return absl::OkStatus();
  }

  Graph& graph_;
  const ParsedView& view_;
  const Scope rows_;
  const TickingTable* table_;  // The end of the chain so far.
  PlannedView planned_;

  std::set<std::string> taken_names_;
  std::vector<Scope::Entry> keys_;
  std::map<std::pair<Syntax::Kind, std::string>, std::string> argument_columns_;
  std::map<const Syntax*, std::string> aggregate_columns_;
};

}  // namespace

absl::StatusOr<PlannedView> AddView(Graph& graph, const TickingTable& parent, const Schema& columns,
                                    const ParsedView& view, const PlanOptions& options) {
  TICKSET_ASSIGN_OR_RETURN(Scope rows, Scope::OfRows(columns, view.with));
  return ViewPlanner(graph, parent, view, std::move(rows)).Build(options);
}

}  // namespace tickset::query
