// Random logs go through every kind of source and a chain of views, beside a plain recompute.
#pragma once

#include <vector>

#include "tickset/engine/verify/verifier.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {

struct LogLine {
  Row cells;
  LineOp op = LineOp::kPut;
  std::vector<size_t> unchanged;
};

Lines Join(const Schema& schema, absl::Span<const LogLine> log);
verify::Pipeline RandomPipeline(Random& random);
std::vector<LogLine> RandomLog(Random& random, const verify::Pipeline& pipeline);

// The tables of a pipeline, each the parent of the next.
struct PipelineGraph {
  explicit PipelineGraph(const verify::Pipeline& pipeline);

  Graph graph;
  SourceTable* source;
  GroupBy* group_by;
  std::vector<const TickingTable*> tables;
};

// Plays one log as a single tick and as many, which must give the same bits.
void PlayRandomLog(Random& random);

}  // namespace tickset::test
