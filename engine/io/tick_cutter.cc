#include "tickset/engine/io/tick_cutter.h"

#include <algorithm>

#include "tickset/aggregation/status_macros.h"

namespace tickset::io {
namespace {

constexpr std::chrono::milliseconds kIdlePeriod(25);

ColumnView TickCell(const LogChunk& chunk, RowKey line, ColumnBuffer& scratch) {
  return chunk.ticks.columns()[0]->Read({&line, 1}, scratch);
}

Value TickValue(const LogChunk& chunk, RowKey line) {
  ColumnBuffer scratch;
  return ReadValue(chunk.ticks.schema()[0].type, TickCell(chunk, line, scratch), 0);
}

}  // namespace

std::string LogTick::Place(size_t line) const {
  for (const Part& part : parts) {
    if (line < part.size) return part.chunk->origin.Place(part.offset + line);
    line -= part.size;
  }
  return {};
}

std::string LogTick::Place() const {
  if (size <= 1) return Place(0);
  const Origin& first = parts.front().chunk->origin;
  const Origin& last = parts.back().chunk->origin;
  if (first.file != last.file) return absl::StrCat(Place(0), " to ", Place(size - 1));
  return absl::StrCat(first.file, ", ", first.unit, "s ", first.Number(parts.front().offset), "-",
                      last.Number(parts.back().offset + parts.back().size - 1));
}

void LogTick::AppendLabel(ColumnBuffer& out) const {
  const Part& first = parts.front();
  if (first.chunk->ticks.size() == 0) return out.Append(static_cast<int64_t>(number));
  ColumnBuffer scratch;
  out.Append(TickCell(*first.chunk, first.offset, scratch));
}

TickCutter::TickCutter(LogReader& reader, TickRule rule)
    : reader_(reader), rule_(rule), has_tick_column_(reader.tick_type().has_value()) {
  // Files are cut by their lines alone, so that a replay is repeatable.
  if (reader.can_reread()) rule_.time.reset();
}

absl::StatusOr<TickCutter::Event> TickCutter::Next() {
  if (std::exchange(is_complete_, false)) {
    tick_.parts.clear();
    tick_.size = 0;
  }
  if (offset_ < chunk_->size() && TakeLines()) return Complete();
  TICKSET_RETURN_IF_ERROR(chunk_->failure);

  LogChunk next;
  const LogReader::Event event =
      reader_.Next(std::min(deadline_, Clock::now() + kIdlePeriod), next);
  if (event == LogReader::Event::kNewSchema) return Event::kNewSchema;
  if (event == LogReader::Event::kEnd) return tick_.size > 0 ? Complete() : Event::kEnd;
  bool ends_tick =
      (event == LogReader::Event::kTimeout || !has_tick_column_) && Clock::now() >= deadline_;
  if (event == LogReader::Event::kChunk) {
    ends_tick |= StartsNewTick(next);
    chunk_ = std::make_shared<const LogChunk>(std::move(next));
    offset_ = next_start_ = 0;
  }
  return ends_tick ? Complete() : Event::kIdle;
}

bool TickCutter::CutShort() {
  if (is_complete_ || has_tick_column_ || tick_.size == 0) return false;
  Complete();
  return true;
}

bool TickCutter::TakeLines() {
  size_t end = chunk_->size();
  bool is_complete = false;
  if (has_tick_column_) {
    is_complete = next_start_ < chunk_->tick_starts.size();
    if (is_complete) end = chunk_->tick_starts[next_start_++];
  } else {
    is_complete = rule_.max_lines - tick_.size <= end - offset_;
    if (is_complete) end = offset_ + (rule_.max_lines - tick_.size);
  }
  if (rule_.time && !is_complete && (has_tick_column_ || tick_.size == 0)) {
    deadline_ = Clock::now() + *rule_.time;
  }
  tick_.parts.push_back({chunk_, offset_, end - offset_});
  tick_.size += end - offset_;
  offset_ = end;
  return is_complete;
}

bool TickCutter::StartsNewTick(const LogChunk& next) const {
  if (!has_tick_column_ || tick_.size == 0 || next.size() == 0) return false;
  const LogTick::Part& part = tick_.parts.back();
  return TickValue(*part.chunk, part.offset) != TickValue(next, 0);
}

TickCutter::Event TickCutter::Complete() {
  is_complete_ = true;
  deadline_ = Clock::time_point::max();
  ++tick_.number;
  return Event::kTick;
}

}  // namespace tickset::io
