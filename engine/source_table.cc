#include "tickset/engine/source_table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/guarded.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

uint64_t BatchBytes(const Batch& batch) {
  uint64_t bytes = 0;
  ColumnBuffer scratch;
  ForEachChunk(batch.size(), [&](RowKeys rows) {
    for (const ColumnSource* column : batch.columns()) {
      bytes += CellBytes(column->type(), column->Read(rows, scratch));
    }
  });
  return bytes;
}

}  // namespace

SourceTable::SourceTable(TableShape shape) : shape_(std::move(shape)), line_schema_(shape_.schema) {
  if (shape_.order == TableShape::Order::kByColumn) line_schema_.pop_back();
}

void SourceTable::Limit(std::shared_ptr<MemoryLimit> limit) {
  account_.emplace(std::move(limit), [this] {
    std::vector<MemoryUse> parts = Memory();
    parts.push_back({"the lines of one tick", std::max(staged_bytes_, applied_bytes_)});
    return parts;
  });
}

absl::Status SourceTable::Stage(Lines lines) {
  TICKSET_RETURN_IF_ERROR(health());
  absl::Status status =
      Guarded([&] { return Queue(std::move(lines)); }, [&](const absl::Status&) { DropStaged(); });
  if (!status.ok()) DropStaged();
  return status;
}

absl::Status SourceTable::Queue(Lines lines) {
  staged_lines_ += lines.cells.size();
  TICKSET_RETURN_IF_ERROR(CheckShape(lines));
  TICKSET_RETURN_IF_ERROR(Check(lines, staged_lines_));
  if (account_) {
    const uint64_t bytes = BatchBytes(lines.cells);
    staged_bytes_ += bytes;
    account_->Charge(bytes);
  }
  staged_.push_back(std::move(lines));
  return absl::OkStatus();
}

void SourceTable::DropStaged() {
  staged_.clear();
  staged_lines_ = staged_bytes_ = 0;
}

absl::Status SourceTable::CheckShape(const Lines& lines) const {
  const size_t size = lines.cells.size();
  if (size > 0) TICKSET_RETURN_IF_ERROR(CheckColumns(line_schema_, lines.cells.columns()));
  if (!lines.ops.empty() && lines.ops.size() != size) {
    return absl::InvalidArgumentError(absl::StrCat(size, " lines have ", lines.ops.size(), " ops"));
  }
  size_t line = 0;
  for (const Lines::Cell& cell : lines.unchanged) {
    if (cell.line < line || cell.line >= size || cell.column >= line_schema_.size()) {
      return absl::InvalidArgumentError("unchanged cells must be of these lines, and in order");
    }
    line = cell.line;
  }
  return absl::OkStatus();
}

absl::Status SourceTable::CheckOps(const Lines& lines, LineOp last_allowed, const char* kind) {
  const auto found = std::ranges::find_if(lines.ops, [=](LineOp op) { return op > last_allowed; });
  if (found != lines.ops.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "line ", found - lines.ops.begin(), *found == LineOp::kDelete ? " deletes" : " clears",
        ", which ", kind, " cannot do"));
  }
  if (last_allowed != LineOp::kClear && !lines.unchanged.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(kind, " has no old cells to leave unchanged"));
  }
  return absl::OkStatus();
}

void SourceTable::Tick() {
  ReleaseTick();
  counters_ = {};
  applied_bytes_ = shape_.append_only ? staged_bytes_ : 0;
  Apply(absl::MakeSpan(staged_));
  DropStaged();
}

}  // namespace tickset
