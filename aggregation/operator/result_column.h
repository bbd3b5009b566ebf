#pragma once

#include "tickset/aggregation/aggregate_plan.h"
#include "tickset/aggregation/operator/error_ledger.h"
#include "tickset/aggregation/storage/slot_table.h"

namespace tickset {

// One column of a group-by's result, at both moments. Cells are computed when they are read.
class ResultColumn {
 public:
  ResultColumn(const Output& output, const SlotTable& table, const ErrorLedger& errors);
  ResultColumn(const ResultColumn&) = delete;

  const Output& output() const { return output_; }
  const ColumnSource& source(Moment moment) const {
    return moment == Moment::kCurrent ? current_ : previous_;
  }

  // Call with what SlotTable::Touch returns: every time in a tick, or never if it changes none of
  // this column's states.
  void Remember(Records first_touched) {
    if (output_.history == History::kKeepResult)
      output_.read(first_touched, Moment::kCurrent, kept_);
  }
  // Removes from `places`, which are all touched, those whose cell this tick changed.
  void DropChanged(Places& places);
  void EndTick();

 private:
  void Read(Places& places, Moment moment, ColumnBuffer& out) const;
  void ReadKept(const Places& places, ColumnBuffer& out) const;
  const std::string* Cause(Slot slot, Moment moment) const;
  void CompareCells(const Places& places, uint8_t* changed);

  const Output& output_;
  const SlotTable& table_;
  const ErrorLedger& errors_;
  CallbackColumn current_;
  CallbackColumn previous_;
  ColumnBuffer kept_;  // By touch number.
  ColumnBuffer before_;
  ColumnBuffer after_;
};

}  // namespace tickset
