// The planner that the front ends share: from the text of a query to a running graph.
//
// A failure of Query or of Plan::Make is a wrong call. Once a plan exists, a failure is bad data.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/engine/graph.h"

namespace tickset {

// Which rows of a log are live. Each string is as on the command line, and empty if not given.
struct SourceText {
  std::vector<std::string> id;  // Each is COL,...
  bool has_ops = false;         // Lines may delete. Without an id, that makes a bag.
  std::string last;             // A number of rows, or with `time` a span such as 5m.
  std::string time;
};

// What to compute from the live rows.
struct ViewText {
  std::vector<std::string> with;  // Each is NAME=EXPR, and sees those before it.
  std::string where;
  std::vector<std::string> by;          // Each is COL,...
  std::vector<std::string> aggregates;  // Each is [NAME=]EXPR
  std::string having;
  bool keep_empty_groups = false;
};

// A column of the input that a query reads. The hints are for formats that carry no types.
struct UsedColumn {
  size_t position = 0;        // Among the input's columns.
  bool is_id = false;         // A delete by id needs only these.
  bool is_key = false;        // Rows are grouped, or distinct values told apart, by it.
  bool is_read = false;       // An aggregate, expression or window reads it.
  bool needs_number = false;  // It is summed, multiplied or the like, so text in it is a bad cell.
};

// A parsed query. Immutable, and cheap to copy.
class Query {
 public:
  // Finds every mistake that does not depend on the input's columns.
  static absl::StatusOr<Query> Parse(const SourceText& source, const ViewText& view);

  // Those of the input's columns that the query reads, in the input's order. Maybe none.
  absl::StatusOr<std::vector<UsedColumn>> UsedColumns(absl::Span<const std::string> names) const;

 private:
  friend class Plan;
  struct Parsed;

  explicit Query(std::shared_ptr<const Parsed> parsed) : parsed_(std::move(parsed)) {}

  std::shared_ptr<const Parsed> parsed_;
};

struct PlanOptions {
  // Keeps a plain copy of the live rows, and checks the result against a recompute from them.
  bool verify = false;
  // These go to the GroupBySpec.
  std::optional<Batch> initial_groups;
  std::shared_ptr<spdlog::logger> logger;
  std::optional<std::chrono::nanoseconds> slow_tick;
  Executor executor;
  bool mergeable = false;
  // Of the source and the group-by together.
  std::shared_ptr<MemoryLimit> memory_limit;
};

// A source and the views that answer a query. Calls that are not const need it to themselves.
class Plan {
 public:
  // `schema` is that of the lines to come. It should hold the used columns and no others, since
  // the source stores, and a bag compares, every column that it is given.
  static absl::StatusOr<std::unique_ptr<Plan>> Make(const Query& query, const Schema& schema,
                                                    const PlanOptions& options = {});
  ~Plan();

  // As SourceTable::Stage and Graph::Tick, which must not be called directly.
  absl::Status Stage(Lines lines);
  absl::Status Tick();

  // Checks the result, if the options ask for that, and gives DataLoss if it differs. It does
  // nothing until as many lines have come since the last check as rows were then live, so calling
  // it after every tick costs O(lines log lines) in all. Pass `now` after the last tick.
  absl::Status Verify(bool now = false);

  Graph& graph();
  const SourceTable& source() const;
  GroupBy& group_by();

  // The groups that pass `having`, with helper columns among those that were asked for.
  const TickingTable& result() const;
  // The columns of result() to show: key_count() keys, and then the aggregates.
  const std::vector<size_t>& visible_columns() const;
  size_t key_count() const;

  // The tables that work in a tick, the source first, with a name for profiles.
  struct Step {
    std::string name;
    const TickingTable* table = nullptr;
  };
  const std::vector<Step>& steps() const;

 private:
  struct Parts;

  explicit Plan(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace tickset
