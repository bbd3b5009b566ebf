// Turns lines of JSON into the rows of a block.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"

#include "tickset/engine/io/json_record.h"
#include "tickset/engine/io/log_file.h"

namespace tickset::io {

// The names that lines have shown, in order of appearance.
class NameCollector {
 public:
  void Add(std::string_view name);
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  absl::flat_hash_set<std::string> known_;
};

// The columns to fill. Immutable, so jobs share it.
struct JsonSelection {
  using Targets = absl::InlinedVector<size_t, 2>;

  JsonSelection() = default;
  JsonSelection(absl::Span<const std::string> all_names, std::vector<SelectedColumn> selected);

  // The columns that take the member at `path`.
  absl::Span<const size_t> Find(std::string_view path) const;

  std::vector<SelectedColumn> columns;
  std::vector<std::string> names;
  absl::flat_hash_map<std::string, Targets> targets;
  absl::flat_hash_set<std::string> parents;  // Paths with a selected member somewhere below.
};

// Appends to one block.
class JsonRows {
 public:
  // With a collector, it also notes the name of every member.
  JsonRows(const JsonSelection& selection, NameCollector* collector, Block& block);
  virtual ~JsonRows() = default;

  // Adds the rows that `line` stands for.
  virtual absl::Status Add(std::string_view line, uint64_t number);

 protected:
  using Cells = std::vector<TextCell>;

  bool ShouldEnter(std::string_view name, JsonWalker::Shape shape) const;
  // Puts a copy of `cell` in the columns of `row` that take `name`.
  void Set(std::string_view name, TextCell cell, Cells& row);
  void Append(const Cells& row, uint64_t number);

  const JsonSelection& selection_;
  NameCollector* collector_;
  Block& block_;
  JsonWalker walker_;
  Cells row_;
};

// For Debezium's change events. Unless `options` pick a table,
// all must be about `table`, which is set by the first event if `collector` is given.
std::unique_ptr<JsonRows> MakeDebeziumRows(const JsonSelection& selection, NameCollector* collector,
                                           Block& block, const LogOptions& options,
                                           std::string& table);

}  // namespace tickset::io
