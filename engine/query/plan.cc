#include "tickset/engine/query/plan.h"

#include <utility>

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/plain_bitmaps.h"
#include "tickset/engine/query/used_columns.h"
#include "tickset/engine/query/view_planner.h"

namespace tickset {

struct Query::Parsed {
  query::ParsedSource source;
  query::ParsedView view;
};

absl::StatusOr<Query> Query::Parse(const SourceText& source, const ViewText& view) {
  auto parsed = std::make_shared<Parsed>();
  TICKSET_ASSIGN_OR_RETURN(parsed->source, query::ParseSource(source));
  TICKSET_ASSIGN_OR_RETURN(parsed->view, query::ParseView(view));
  return Query(std::move(parsed));
}

absl::StatusOr<std::vector<UsedColumn>> Query::UsedColumns(
    absl::Span<const std::string> names) const {
  return query::FindUsedColumns(parsed_->source, parsed_->view, names);
}

struct Plan::Parts {
  Graph graph;
  query::PlannedSource planned_source;
  SourceTable* source = nullptr;
  query::PlannedView view;
  std::optional<verify::Verifier> verifier;
  std::vector<Lines> staged_for_verifier;
};

Plan::Plan(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Plan::~Plan() = default;

absl::StatusOr<std::unique_ptr<Plan>> Plan::Make(const Query& query, const Schema& schema,
                                                 const PlanOptions& options) {
  const auto& [source, view] = *query.parsed_;
  auto parts = std::make_unique<Parts>();
  parts->graph = Graph(options.memory_limit);
  query::PlannedSource& planned = parts->planned_source;
  TICKSET_ASSIGN_OR_RETURN(planned, query::PlanSource(source, schema, view.with));
  TICKSET_ASSIGN_OR_RETURN(parts->source, parts->graph.AddSource(planned.schema, planned.kind));
  TICKSET_ASSIGN_OR_RETURN(parts->view,
                           query::AddView(parts->graph, *parts->source, schema, view, options));
  parts->view.steps.insert(parts->view.steps.begin(), {"source", parts->source});
  if (options.verify) {
    verify::Pipeline& pipeline = parts->view.pipeline;
    pipeline.line_schema = planned.schema;
    pipeline.source = planned.kind;
    query::AddPlainBitmapAggregates(pipeline.aggregates);
    parts->verifier.emplace(pipeline);
  }
  return std::unique_ptr<Plan>(new Plan(std::move(parts)));
}

absl::Status Plan::Stage(Lines lines) {
  // Lines that cannot be completed lack a column, so the source refuses them and their tick.
  absl::Status status = parts_->planned_source.Complete(lines);
  if (parts_->verifier) parts_->staged_for_verifier.push_back(lines);
  status.Update(parts_->source->Stage(std::move(lines)));
  if (!status.ok()) parts_->staged_for_verifier.clear();
  return status;
}

absl::Status Plan::Tick() {
  for (const Lines& lines : parts_->staged_for_verifier) parts_->verifier->Apply(lines);
  parts_->staged_for_verifier.clear();
  return parts_->graph.Tick();
}

absl::Status Plan::Verify(bool now) {
  if (!parts_->verifier || !(now || parts_->verifier->IsDue())) return absl::OkStatus();
  return parts_->verifier->Check(group_by(), result());
}

Graph& Plan::graph() { return parts_->graph; }
const SourceTable& Plan::source() const { return *parts_->source; }
GroupBy& Plan::group_by() { return *parts_->view.group_by; }
const TickingTable& Plan::result() const { return *parts_->view.result; }
const std::vector<size_t>& Plan::visible_columns() const { return parts_->view.visible_columns; }
size_t Plan::key_count() const { return parts_->view.key_count; }
const std::vector<Plan::Step>& Plan::steps() const { return parts_->view.steps; }

}  // namespace tickset
