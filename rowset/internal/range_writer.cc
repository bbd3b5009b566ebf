#include "tickset/rowset/internal/range_writer.h"

#include <algorithm>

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

void RangeWriter::AppendKeys(absl::Span<const RowKey> keys) {
  while (!keys.empty()) {
    const BlockId id = BlockOf(keys[0]);
    size_t count = 1;
    size_t runs = 1;
    for (; count < keys.size() && BlockOf(keys[count]) == id; ++count)
      runs += keys[count] != keys[count - 1] + 1;
    const absl::Span<const RowKey> block = keys.first(count);
    keys.remove_prefix(count);
    // An array can be written directly if these are all the keys that the block will get.
    if (id != id_ && !keys.empty() && BestKind(count, runs) == BlockKind::kArray) {
      CloseBlock();
      std::ranges::transform(block, out_.values(), ValueOf);
      out_.CommitValues(id, count);
      continue;
    }
    for (size_t first = 0, last = 0; first < count; first = ++last) {
      while (last + 1 < count && block[last + 1] == block[last] + 1) ++last;
      AppendRun(id, {ValueOf(block[first]), ValueOf(block[last])});
    }
  }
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
    CopyToWords(Block::OfRuns({runs, run_count_}), words_);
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
