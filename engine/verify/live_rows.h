#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "tickset/engine/source_table.h"
#include "tickset/engine/verify/value_order.h"

namespace tickset::verify {

// The live rows of a log, kept a line at a time in ordered maps. O(log rows) a line.
class LiveRows {
 public:
  // `schema` and `kind` are ones that Graph::AddSource accepts.
  LiveRows(const Schema& schema, SourceKind kind);

  // `lines` are ones that SourceTable::Stage accepts.
  void Apply(const Lines& lines);

  size_t size() const { return rows_.size(); }
  // In their order, with the columns of the lines.
  std::vector<Row> ToRows() const;

 private:
  using Arrival = uint64_t;

  Row IndexKey(const Row& row) const;
  void Put(Row row, const std::vector<size_t>& unchanged_columns);
  void DeleteOldestMatch(const Row& row);
  void Evict();

  SourceKind kind_;
  // What rows are found by: a keyed table's id, all of a bag's columns, a window's time, or none.
  std::vector<size_t> index_columns_;
  std::map<Arrival, Row> rows_;
  // Equal keys are in the order of arrival.
  std::multimap<Row, Arrival, ValueLess> index_;
  Arrival next_arrival_ = 0;
};

}  // namespace tickset::verify
