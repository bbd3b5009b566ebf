#include "tickset/tests/support/random_graph.h"

#include <algorithm>
#include <deque>

namespace tickset::test {
namespace {

// A BOOLEAN that is true, false, null or in error, as the text of its input falls.
ComputedColumn Condition(const std::string& name, const std::string& input, Field::Role role) {
  return {{name, TypeId::kBool, role}, {input}, [](const Batch& inputs, ColumnBuffer& out) {
            for (const Row& row : inputs.ToRows()) {
              const std::string text = DescribeValue(inputs.schema()[0].type, row[0]);
              const int lot = (text.back() + static_cast<int>(text.size())) % 12;
              lot == 0   ? out.AppendError("unlucky " + text)
              : lot == 1 ? out.AppendNull()
                         : out.Append<uint8_t>(lot > 3);
            }
            return absl::OkStatus();
          }};
}

}  // namespace

Lines Join(const Schema& schema, absl::Span<const LogLine> log) {
  Lines lines;
  std::vector<Row> rows;
  for (const LogLine& line : log) {
    for (const size_t column : line.unchanged) lines.unchanged.push_back({rows.size(), column});
    rows.push_back(line.cells);
    lines.ops.push_back(line.op);
  }
  lines.cells = Rows(schema, rows);
  return lines;
}

verify::Pipeline RandomPipeline(Random& random) {
  verify::Pipeline pipeline{
      {{"x", random.Type()},
       {"y", random.Type()},
       {"key", random.Type()},
       {"id", random.Type()},
       {"time"}},
      random.OneOf<SourceKind>(
          {AppendSource{}, KeyedSource{{"id"}}, KeyedSource{{"id"}}, KeyedSource{{"id", "key"}},
           BagSource{}, LastRowsSource{1 + random.Below(60)},
           LastSpanSource{"time", 1 + static_cast<int64_t>(random.Below(60))}})};
  GroupBySpec& spec = pipeline.group_by;
  spec.keys = random.OneOf<std::vector<std::string>>({{}, {"key"}, {"key"}, {"key", "y"}});
  spec.aggregates = random.Aggregates({pipeline.line_schema});
  spec.aggregates.push_back({"n", "count", {"y"}});
  if (random.OneIn(2))
    pipeline.before_grouping.push_back(Condition("where", "x", Field::Role::kGuard));
  if (random.OneIn(2)) {
    pipeline.before_grouping.push_back(Condition("flag", "y", Field::Role::kValue));
    spec.aggregates.push_back({"flagged", "count_if", {"flag"}});
    if (random.OneIn(3)) spec.keys.emplace_back("flag");
  }
  if (random.OneIn(2))
    pipeline.after_grouping.push_back(Condition("having", "n", Field::Role::kGuard));
  return pipeline;
}

std::vector<LogLine> RandomLog(Random& random, const verify::Pipeline& pipeline) {
  const bool is_keyed = std::holds_alternative<KeyedSource>(pipeline.source);
  const bool is_bag = std::holds_alternative<BagSource>(pipeline.source);
  const uint64_t variety = random.OneOf<uint64_t>({3, 10, 40, 1000});
  std::vector<LogLine> log(random.Size({30, 150, 150, 1500}));
  for (size_t i = 0; i < log.size(); ++i) {
    LogLine& line = log[i];
    for (size_t column = 0; column < 4; ++column) {
      line.cells.push_back(random.Cell(pipeline.line_schema[column].type, variety));
    }
    line.cells.push_back(Int(is_keyed ? 0 : i + random.Below(random.OneIn(5) ? 50 : 1)));
    if (is_bag && random.OneIn(2)) line.cells = log[random.Below(i + 1)].cells;
    if ((is_keyed || is_bag) && random.OneIn(3)) line.op = LineOp::kDelete;
    if (is_keyed && random.OneIn(200)) line.op = LineOp::kClear;
    if (is_keyed && random.OneIn(30)) line.unchanged = {random.Below(2)};
  }
  return log;
}

PipelineGraph::PipelineGraph(const verify::Pipeline& pipeline)
    : source(graph.AddSource(pipeline.line_schema, pipeline.source).value()), tables{source} {
  const auto add_steps = [&](const verify::RowSteps& steps) {
    for (const ComputedColumn& step : steps) {
      tables.push_back(graph.AddComputed(*tables.back(), step).value());
      if (step.field.role != Field::Role::kGuard) continue;
      tables.back() = graph.AddFilter(*tables.back(), step.field.name).value();
    }
  };
  add_steps(pipeline.before_grouping);
  tables.push_back(group_by = graph.AddGroupBy(*tables.back(), pipeline.group_by).value());
  add_steps(pipeline.after_grouping);
}

namespace {

class Chain : PipelineGraph {
 public:
  explicit Chain(const verify::Pipeline& pipeline)
      : PipelineGraph(pipeline),
        schema_(pipeline.line_schema),
        verifier_(pipeline),
        rollup_(graph.AddGroupBy(*group_by, RollupSpec()).value()) {
    for (const TickingTable* table : tables) followers_.emplace_back(*table);
    followers_.emplace_back(*rollup_);
  }

  void Tick(absl::Span<const LogLine> lines, size_t lines_a_batch) {
    for (size_t first = 0; first < lines.size(); first += lines_a_batch) {
      const Lines batch = Join(schema_, lines.subspan(first, lines_a_batch));
      ASSERT_OK(source->Stage(batch));
      verifier_.Apply(batch);
    }
    ASSERT_OK(graph.Tick());
    ASSERT_OK(verifier_.Check(*group_by, *tables.back()));
    const auto rolled_up = verify::Recompute(group_by->shape(), RollupSpec(), Sorted(*group_by));
    ASSERT_OK(verify::Compare(rollup_->schema(), 1, rolled_up.value(), Sorted(*rollup_)));
    for (Follower& follower : followers_) follower.CheckTick();
    if (lines.size() % 2 == 0) graph.ReleaseTick();
  }

  std::vector<Row> Result() const { return Sorted(*tables.back()); }

 private:
  static GroupBySpec RollupSpec() {
    return {{"n"}, {{"groups", "count"}, {"total", "sum", {"n"}}}};
  }

  Schema schema_;
  verify::Verifier verifier_;
  GroupBy* rollup_;
  std::deque<Follower> followers_;
};

}  // namespace

void PlayRandomLog(Random& random) {
  const verify::Pipeline pipeline = RandomPipeline(random);
  const std::vector<LogLine> log = RandomLog(random, pipeline);
  Chain whole(pipeline);
  whole.Tick(log, log.size());

  Chain cut(pipeline);
  const size_t longest = log.size() > 200 ? 900 : 20;
  for (absl::Span<const LogLine> rest = log; !rest.empty() && !testing::Test::HasFailure();) {
    const auto lines = rest.subspan(0, random.Below(longest));
    cut.Tick(lines, 1 + random.Below(longest));
    rest.remove_prefix(lines.size());
  }
  const auto identical = [](const Row& a, const Row& b) { return Identical(a, b); };
  EXPECT_TRUE(std::ranges::equal(whole.Result(), cut.Result(), identical));
}

}  // namespace tickset::test
