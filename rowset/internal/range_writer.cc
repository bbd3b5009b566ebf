#include "tickset/rowset/internal/range_writer.h"

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset::internal {

void RangeWriter::Append(RowRange range) {
  const BlockId first = BlockOf(range.first);
  const BlockId last = BlockOf(range.last);
  if (first == last) return AppendRun(first, {ValueOf(range.first), ValueOf(range.last)});
  AppendRun(first, {ValueOf(range.first), kMaxValue});
  CloseBlock();
  out_.AppendFull(first + 1, last);
  AppendRun(last, {0, ValueOf(range.last)});
}

void RangeWriter::AppendRun(BlockId id, Run run) {
  if (id != id_) {
    CloseBlock();
    id_ = id;
  }
  if (words_ != nullptr) return ApplyRange<SetOp::kOr>(words_, run.first, run.last);
  Run* runs = out_.runs();
  if (run_count_ > 0 && runs[run_count_ - 1].last + 1 == run.first) {
    runs[run_count_ - 1].last = run.last;
    return;
  }
  runs[run_count_++] = run;
  if (run_count_ == kMaxArrayValues) {
    words_ = out_.words();
    CopyToWords({BlockKind::kRuns, 0, 2 * kMaxArrayValues, runs}, words_);
  }
}

void RangeWriter::CloseBlock() {
  if (words_ != nullptr) {
    out_.CommitWords(id_);
  } else {
    out_.CommitRuns(id_, run_count_);
  }
  run_count_ = 0;
  words_ = nullptr;
}

NodePtr RangeWriter::Finish() {
  CloseBlock();
  return out_.Finish();
}

}  // namespace tickset::internal
