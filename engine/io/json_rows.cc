#include "tickset/engine/io/json_rows.h"

#include "tickset/aggregation/status_macros.h"

namespace tickset::io {

void NameCollector::Add(std::string_view name) {
  // Data that is used as member names must not fill the memory.
  constexpr size_t kMaxNames = 16384;
  if (names_.size() < kMaxNames && known_.emplace(name).second) names_.emplace_back(name);
}

JsonSelection::JsonSelection(absl::Span<const std::string> all_names,
                             std::vector<SelectedColumn> selected)
    : columns(std::move(selected)) {
  for (const SelectedColumn& column : columns) {
    const std::string& name = all_names[column.position];
    targets[name].push_back(names.size());
    names.push_back(name);
    for (size_t at = 0; at < name.size(); ++at) {
      if (name[at] == '.') parents.insert(name.substr(0, at));
    }
  }
}

absl::Span<const size_t> JsonSelection::Find(std::string_view path) const {
  const auto found = targets.find(path);
  return found == targets.end() ? absl::Span<const size_t>() : found->second;
}

JsonRows::JsonRows(const JsonSelection& selection, NameCollector* collector, Block& block)
    : selection_(selection), collector_(collector), block_(block) {
  block_.columns.resize(selection.columns.size());
}

absl::Status JsonRows::Add(std::string_view line, uint64_t number) {
  if (line == "null") return absl::OkStatus();
  row_.assign(selection_.columns.size(), {});
  TICKSET_RETURN_IF_ERROR(walker_.Walk(
      line, [&](std::string_view path, auto shape) { return ShouldEnter(path, shape); },
      [&](std::string_view path, TextCell cell, auto) { Set(path, cell, row_); }));
  Append(row_, number);
  return absl::OkStatus();
}

bool JsonRows::ShouldEnter(std::string_view name, JsonWalker::Shape shape) const {
  if (shape != JsonWalker::Shape::kObject) return false;
  if (collector_ == nullptr) return selection_.parents.contains(name);
  collector_->Add(name);
  return true;
}

void JsonRows::Set(std::string_view name, TextCell cell, Cells& row) {
  if (collector_ != nullptr) collector_->Add(name);
  for (const size_t column : selection_.Find(name)) {
    row[column] = {block_.store->Copy(cell.text()), cell.kind};
  }
}

void JsonRows::Append(const Cells& row, uint64_t number) {
  for (size_t i = 0; i < row.size(); ++i) block_.columns[i].text.push_back(row[i]);
  block_.origin.numbers.push_back(number);
  ++block_.size;
}

}  // namespace tickset::io
