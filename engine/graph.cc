#include "tickset/engine/graph.h"

#include <utility>

#include "tickset/aggregation/guarded.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/sources/sources.h"
#include "tickset/engine/views/computed_view.h"
#include "tickset/engine/views/filter_view.h"

namespace tickset {

struct Graph::Node {
  std::unique_ptr<TickingTable> table;
  std::function<absl::Status()> tick;
  std::vector<Listener> listeners;
  std::chrono::nanoseconds time{};
  bool is_source = false;
  bool has_lost_rows = false;  // It is append-only, and has had some.
};

Graph::Graph(std::shared_ptr<MemoryLimit> memory_limit) : memory_limit_(std::move(memory_limit)) {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

absl::Status Graph::CheckIdle() const {
  TICKSET_RETURN_IF_ERROR(failure_);
  if (!ticking_) return absl::OkStatus();
  return absl::FailedPreconditionError("a tick of this graph is still running");
}

absl::StatusOr<Graph::Node*> Graph::FindNode(const TickingTable& table) {
  TICKSET_RETURN_IF_ERROR(CheckIdle());
  for (Node& node : nodes_) {
    if (node.table.get() == &table) return &node;
  }
  return absl::InvalidArgumentError("the table is not in this graph");
}

absl::Status Graph::CheckParent(const TickingTable& parent) {
  TICKSET_ASSIGN_OR_RETURN(const Node* node, FindNode(parent));
  if (!node->has_lost_rows) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "an append-only table keeps no rows, so its views must be added before its first");
}

template <typename Table, typename TickFunction>
Table* Graph::Adopt(std::unique_ptr<Table> table, TickFunction tick) {
  Table* adopted = table.get();
  nodes_.push_back({std::move(table), [=] { return tick(*adopted); }});
  return adopted;
}

template <typename Table>
Table* Graph::Adopt(std::unique_ptr<Table> table) {
  return Adopt(std::move(table), [](Table& self) {
    self.Tick();
    return absl::OkStatus();
  });
}

absl::StatusOr<SourceTable*> Graph::AddSource(const Schema& schema, const SourceKind& kind) {
  TICKSET_RETURN_IF_ERROR(CheckIdle());
  TICKSET_RETURN_IF_ERROR(CheckSchema(schema));
  TICKSET_ASSIGN_OR_RETURN(
      auto source, std::visit([&](const auto& of) { return MakeSource(schema, of); }, kind));
  TICKSET_RETURN_IF_ERROR(CheckSchema(source->schema()));
  if (memory_limit_) source->Limit(memory_limit_);
  SourceTable* adopted = Adopt(std::move(source));
  nodes_.back().is_source = true;
  return adopted;
}

absl::StatusOr<const TickingTable*> Graph::AddComputed(const TickingTable& parent,
                                                       ComputedColumn column) {
  TICKSET_RETURN_IF_ERROR(CheckParent(parent));
  TICKSET_ASSIGN_OR_RETURN(auto view, ComputedView::Make(parent, std::move(column)));
  return Adopt(std::move(view));
}

absl::StatusOr<const TickingTable*> Graph::AddFilter(const TickingTable& parent,
                                                     std::string_view condition) {
  TICKSET_RETURN_IF_ERROR(CheckParent(parent));
  TICKSET_ASSIGN_OR_RETURN(auto view, FilterView::Make(parent, condition));
  return Adopt(std::move(view));
}

absl::StatusOr<GroupBy*> Graph::AddGroupBy(const TickingTable& parent, GroupBySpec spec) {
  TICKSET_RETURN_IF_ERROR(CheckParent(parent));
  if (!spec.memory_limit) spec.memory_limit = memory_limit_;
  TICKSET_ASSIGN_OR_RETURN(auto view, GroupBy::Make(parent.shape(), std::move(spec)));
  if (!parent.rows().empty()) {
    TICKSET_RETURN_IF_ERROR(view->Reload(parent.rows(), parent.columns(Moment::kCurrent)));
    view->ReleaseTick();
  }
  return Adopt(std::move(view), [&parent](GroupBy& self) { return self.ApplyUnchecked(parent); });
}

absl::Status Graph::Listen(const TickingTable& table, Listener listener) {
  TICKSET_ASSIGN_OR_RETURN(Node * node, FindNode(table));
  node->listeners.push_back(std::move(listener));
  return absl::OkStatus();
}

absl::Status Graph::Change(absl::FunctionRef<absl::Status()> change) {
  TICKSET_RETURN_IF_ERROR(CheckIdle());
  absl::Status status =
      Guarded(ticking_, change, [&](const absl::Status& reason) { Break(reason); });
  for (const Node& node : nodes_) {
    if (failure_.ok() && !node.table->health().ok()) Break(node.table->health());
  }
  return status;
}

// Some tables have ticked and some have not, so none can be trusted.
void Graph::Break(const absl::Status& reason) {
  failure_.Update(reason);
  for (const Node& node : nodes_) node.table->Break(failure_);
}

absl::Status Graph::Propagate(size_t first_node, bool with_sources) {
  auto start = std::chrono::steady_clock::now();
  for (Node& node : absl::MakeSpan(nodes_).subspan(first_node)) {
    if (node.is_source && !with_sources) continue;
    if (const absl::Status status = node.tick(); !status.ok()) {
      Break(status);
      return status;
    }
    node.has_lost_rows |= node.table->shape().append_only && !node.table->rows().empty();
    const auto end = std::chrono::steady_clock::now();
    node.time = end - std::exchange(start, end);
  }
  absl::Status first_failure;
  for (const Node& node : nodes_) {
    if (node.table->update().empty()) continue;
    for (const Listener& listener : node.listeners) first_failure.Update(listener(*node.table));
  }
  return first_failure;
}

absl::Status Graph::Tick() {
  return Change([&] { return Propagate(0, /*with_sources=*/true); });
}

absl::Status Graph::MergeStates(GroupBy& view, const Batch& states) {
  TICKSET_ASSIGN_OR_RETURN(const Node* node, FindNode(view));
  ReleaseTick();
  return Change([&] {
    TICKSET_RETURN_IF_ERROR(view.MergeStates(states));
    return Propagate(node - nodes_.data() + 1, /*with_sources=*/false);
  });
}

void Graph::ReleaseTick() {
  const auto release = [&] {
    for (Node& node : nodes_) node.table->ReleaseTick();
    return absl::OkStatus();
  };
  Change(release).IgnoreError();
}

std::chrono::nanoseconds Graph::TimeIn(const TickingTable& table) const {
  for (const Node& node : nodes_) {
    if (node.table.get() == &table) return node.time;
  }
  return {};
}

}  // namespace tickset
