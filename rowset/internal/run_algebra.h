#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "tickset/rowset/internal/block.h"

// Set algebra where one side is runs and the other is runs or an array. Each function returns how
// many runs or values it wrote.
namespace tickset::internal {

size_t UniteRuns(absl::Span<const Run> runs, const Block& other, Run* out);
size_t SubtractFromRuns(absl::Span<const Run> runs, const Block& other, Run* out);
size_t IntersectRuns(absl::Span<const Run> left, absl::Span<const Run> right, Run* out);
// Copies the values that are inside `runs`, or those that are outside.
size_t FilterByRuns(absl::Span<const uint16_t> values, absl::Span<const Run> runs, bool keep_inside,
                    uint16_t* out);

// Writes ascending runs, and joins those that touch or overlap.
class RunJoiner {
 public:
  RunJoiner(Run first, Run* out) : out_(out), open_(first) {}

  // `run` starts no earlier than the one before.
  void Add(Run run) {
    if (run.first > open_.last + 1) {
      out_[size_++] = open_;
      open_ = run;
    } else if (run.last > open_.last) {
      open_.last = run.last;
    }
  }
  size_t Finish() {
    out_[size_] = open_;
    return size_ + 1;
  }

 private:
  Run* out_;
  size_t size_ = 0;
  Run open_;
};

constexpr Run AsRun(Run run) { return run; }
constexpr Run AsRun(uint16_t value) { return {value, value}; }

// Calls `visit` with the block's span of values or of runs.
template <typename Visit>
decltype(auto) VisitItems(const Block& block, Visit visit) {
  return block.is_array() ? visit(block.values()) : visit(block.runs());
}

}  // namespace tickset::internal
