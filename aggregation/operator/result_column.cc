#include "tickset/aggregation/operator/result_column.h"

#include <algorithm>

namespace tickset {
namespace {

bool SameCause(const std::string* a, const std::string* b) {
  return a == nullptr || b == nullptr ? a == b : *a == *b;
}

}  // namespace

ResultColumn::ResultColumn(const Output& output, const SlotTable& table, const ErrorLedger& errors)
    : output_(output),
      table_(table),
      errors_(errors),
      current_(table.MakeColumn(
          output.field.type,
          [this](Places& places, ColumnBuffer& out) { Read(places, Moment::kCurrent, out); })),
      previous_(table.MakeColumn(
          output.field.type,
          [this](Places& places, ColumnBuffer& out) { Read(places, Moment::kPrevious, out); })),
      kept_(output.field.type) {}

// It may rewind the records of `places`.
void ResultColumn::Read(Places& places, Moment moment, ColumnBuffer& out) const {
  const size_t first = out.size();
  const bool is_previous = moment == Moment::kPrevious;
  if (is_previous && output_.history == History::kCopyState) table_.Rewind(places);
  if (is_previous && kept_.size() > 0) {
    ReadKept(places, out);
  } else {
    output_.read(places.record_span(), moment, out);
  }
  if (errors_.empty()) return;
  for (size_t i = 0; i < places.size; ++i) {
    if (const std::string* cause = Cause(places.slots[i], moment)) out.SetError(first + i, *cause);
  }
}

void ResultColumn::ReadKept(const Places& places, ColumnBuffer& out) const {
  for (Records rest = places.record_span(); !rest.empty();) {
    const bool touched = SlotTable::IsTouched(rest[0]);
    const Records run =
        rest.first(std::ranges::find(rest, !touched, SlotTable::IsTouched) - rest.begin());
    if (touched) {
      const auto touch_number = [run](size_t i) { return SlotTable::TouchNumber(run[i]); };
      Gather(output_.field.type, kept_.view(), run.size(), touch_number, out);
    } else {
      output_.read(run, Moment::kCurrent, out);
    }
    rest.remove_prefix(run.size());
  }
}

const std::string* ResultColumn::Cause(Slot slot, Moment moment) const {
  for (const size_t lane : output_.lanes) {
    if (const std::string* cause = errors_.Cause(slot, lane, moment)) return cause;
  }
  return nullptr;
}

void ResultColumn::CompareCells(const Places& places, uint8_t* changed) {
  const DataType& type = output_.field.type;
  Places rewound = places;
  after_.Reset(type);
  before_.Reset(type);
  Read(rewound, Moment::kCurrent, after_);
  Read(rewound, Moment::kPrevious, before_);
  const ColumnView before = before_.view();
  const ColumnView after = after_.view();
  VisitCellWidth(type, [=]<typename Cell>(Cell) {
    for (size_t i = 0; i < after.size; ++i) {
      changed[i] = LoadCell<Cell>(before.values, i) != LoadCell<Cell>(after.values, i);
    }
  });
  if (before.states == nullptr && after.states == nullptr) return;
  for (size_t i = 0; i < after.size; ++i) {
    if (before.state(i) != after.state(i)) {
      changed[i] = true;
    } else if (!after.has_value(i)) {
      changed[i] = after.state(i) == CellState::kError && before.causes[i] != after.causes[i];
    }
  }
}

void ResultColumn::DropChanged(Places& places) {
  uint8_t changed[kChunkRows];
  if (output_.history != History::kJournal) {
    CompareCells(places, changed);
  } else {
    output_.find_changes(places.record_span(), changed);
    for (size_t i = 0; !errors_.empty() && i < places.size; ++i) {
      const std::string* before = Cause(places.slots[i], Moment::kPrevious);
      const std::string* after = Cause(places.slots[i], Moment::kCurrent);
      if (before != nullptr || after != nullptr) changed[i] = !SameCause(before, after);
    }
  }
  places.Drop(changed);
}

void ResultColumn::EndTick() {
  if (kept_.size() > kScratchAlwaysKept) kept_ = {};
  if (output_.history == History::kCopyState) return;
  for (ColumnBuffer* cells : {&kept_, &before_, &after_}) cells->Reset(output_.field.type);
}

}  // namespace tickset
