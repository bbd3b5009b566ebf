#include <algorithm>
#include <deque>
#include <utility>

#include "absl/container/fixed_array.h"

#include "tickset/engine/sources/sources.h"

namespace tickset {
namespace {

struct Piece {
  RowKey first;
  Batch cells;
};

// One column of the batches of a tick, laid end to end.
class PiecesColumn final : public ColumnSource {
 public:
  PiecesColumn(DataType type, const std::vector<Piece>& pieces, size_t column)
      : ColumnSource(std::move(type)), pieces_(pieces), column_(column) {}

 private:
  ColumnView Fetch(RowKeys rows, ColumnBuffer& scratch) const override {
    const size_t wanted = rows.size();
    absl::FixedArray<RowKey, kChunkRows> within(wanted);
    for (ColumnBuffer part; !rows.empty();) {
      const Piece& piece = *(std::ranges::upper_bound(pieces_, rows[0], {}, &Piece::first) - 1);
      const RowKey first = piece.first;
      const size_t size = std::ranges::lower_bound(rows, first + piece.cells.size()) - rows.begin();
      for (size_t i = 0; i < size; ++i) within[i] = rows[i] - first;
      const ColumnSource& source = *piece.cells.columns()[column_];
      if (size == wanted) return source.Read(within, scratch);
      scratch.Append(source.Read({within.data(), size}, part));
      rows.remove_prefix(size);
    }
    return scratch.view();
  }

  const std::vector<Piece>& pieces_;
  size_t column_;
};

class AppendTable final : public SourceTable {
 public:
  explicit AppendTable(Schema fields)
      : SourceTable({.schema = std::move(fields), .append_only = true}) {
    for (const Field& field : schema()) {
      columns_.push_back(&owned_.emplace_back(field.type, pieces_, columns_.size()));
    }
  }

  const RowSet& rows() const override { return update_.added; }
  const Update& update() const override { return update_; }
  Columns columns(Moment) const override { return columns_; }
  std::vector<MemoryUse> Memory() const override { return {}; }

  void ReleaseTick() override {
    update_.added = {};
    pieces_.clear();
  }

 private:
  void ForgetRows() override { update_.added = {}; }

  absl::Status Check(const Lines& lines, uint64_t) const override {
    return CheckOps(lines, LineOp::kPut, "an append table");
  }

  void Apply(absl::Span<Lines> staged) override {
    for (Lines& lines : staged) {
      const size_t size = lines.cells.size();
      if (size > 0) pieces_.push_back({next_, std::move(lines.cells)});
      next_ += size;
      counters_.lines += size;
    }
    if (!pieces_.empty()) update_.added = *RowSet::FromRange(pieces_[0].first, next_ - 1);
  }

  RowKey next_ = 0;
  Update update_;
  std::vector<Piece> pieces_;
  std::deque<PiecesColumn> owned_;
  std::vector<const ColumnSource*> columns_;
};

}  // namespace

SourceOrError MakeSource(const Schema& schema, const AppendSource&) {
  return std::make_unique<AppendTable>(schema);
}

}  // namespace tickset
