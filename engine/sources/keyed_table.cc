#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/aggregation/storage/key_index.h"
#include "tickset/engine/sources/sources.h"
#include "tickset/engine/sources/stored_table.h"

namespace tickset {
namespace {

std::vector<size_t> AllBut(const std::vector<size_t>& columns, size_t count) {
  std::vector<size_t> others;
  for (size_t i = 0; i < count; ++i) {
    if (std::ranges::count(columns, i) == 0) others.push_back(i);
  }
  return others;
}

class KeyedTable final : public StoredTable {
 public:
  KeyedTable(const Schema& lines, std::vector<size_t> id_columns)
      : StoredTable(lines, AllBut(id_columns, lines.size())),
        id_columns_(std::move(id_columns)),
        index_(StoredIds(), table_),
        ids_(id_columns_.size()) {}

  void ReleaseTick() override {
    table_.Release([&](const Places& dead) { index_.Erase(dead); });
  }

  std::vector<MemoryUse> Memory() const override {
    std::vector<MemoryUse> parts = StoredTable::Memory();
    parts.push_back({"source id index", index_.MemoryBytes()});
    return parts;
  }

 private:
  using Unchanged = absl::Span<const Lines::Cell>;

  bool IsId(size_t column) const { return std::ranges::count(id_columns_, column) > 0; }

  std::vector<StoredColumn*> StoredIds() {
    std::vector<StoredColumn*> ids;
    ids.reserve(id_columns_.size());
    for (const size_t column : id_columns_) ids.push_back(&stored_[column]);
    return ids;
  }

  absl::Status Check(const Lines& lines, uint64_t tick_lines) const override {
    for (const Lines::Cell& cell : lines.unchanged) {
      if (!IsId(cell.column)) continue;
      return absl::InvalidArgumentError(absl::StrCat("line ", cell.line, " leaves out its id '",
                                                     schema()[cell.column].name, "'"));
    }
    return table_.CheckRoomFor(tick_lines);
  }

  // A line with unchanged cells is applied alone, and the lines between such lines together.
  void ApplyLines(const Lines& lines) override {
    Unchanged unchanged = lines.unchanged;
    ForEachChunk(lines.cells.size(), [&](RowKeys chunk) {
      while (!chunk.empty()) {
        const auto of_first_line = std::ranges::find_if(
            unchanged, [&](const Lines::Cell& cell) { return cell.line != chunk[0]; });
        const Unchanged kept = unchanged.first(of_first_line - unchanged.begin());
        const size_t size = !kept.empty() ? 1
                            : unchanged.empty()
                                ? chunk.size()
                                : std::min(chunk.size(), unchanged[0].line - chunk[0]);
        ApplyRun(lines, chunk.first(size), kept);
        chunk.remove_prefix(size);
        unchanged.remove_prefix(kept.size());
      }
    });
  }

  // Every line gets a slot and writes its cells. That keeps the loops plain, and does no harm for a
  // delete: nobody reads a dead row's current cells, and a slot that never lived is never reported.
  void ApplyRun(const Lines& lines, RowKeys run, Unchanged kept) {
    ReadLines(lines, run);
    for (size_t i = 0; i < ids_.size(); ++i) ids_[i] = cells_[id_columns_[i]];
    index_.FindOrAdd(ids_, run.size(), places_);
    table_.Touch(places_);
    const bool first_was_live = IsLive(places_.records[0]);

    const LineOp* ops = lines.ops.empty() ? nullptr : &lines.ops[run[0]];
    for (size_t i = 0; i < run.size(); ++i) {
      Record row = places_.records[i];
      if (ops == nullptr || ops[i] == LineOp::kPut) {
        if (!IsLive(row)) MoveToEnd(row);
      } else if (ops[i] == LineOp::kDelete) {
        IsLive(row) ? Kill(row) : CountUnmatched(run[i]);
      } else {
        KillAll();
      }
    }

    for (const size_t column : mutable_columns_) {
      if (std::ranges::find(kept, column, &Lines::Cell::column) == kept.end()) {
        stored_[column].Write(cells_[column], places_.record_span());
      } else if (!first_was_live) {
        static constexpr CellState kNull = CellState::kNull;
        stored_[column].Write({1, cells_[column].values, &kNull}, places_.record_span());
      }
    }
  }

  std::vector<size_t> id_columns_;
  KeyIndex index_;
  std::vector<ColumnView> ids_;
};

}  // namespace

SourceOrError MakeSource(const Schema& schema, const KeyedSource& kind) {
  if (kind.id.empty()) return absl::InvalidArgumentError("a keyed table needs an id column");
  Schema lines = schema;
  std::vector<size_t> id_columns;
  for (const std::string& name : kind.id) {
    TICKSET_ASSIGN_OR_RETURN(id_columns.emplace_back(), FindColumn(schema, name));
    lines[id_columns.back()].role = Field::Role::kKey;
  }
  return std::make_unique<KeyedTable>(lines, std::move(id_columns));
}

}  // namespace tickset
