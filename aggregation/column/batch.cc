#include "tickset/aggregation/column/batch.h"

#include <algorithm>
#include <utility>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

class BufferColumn final : public ArrayColumn {
 public:
  BufferColumn(const DataType& type, ColumnBuffer cells)
      : ArrayColumn(type, cells.view()), cells_(std::move(cells)) {}

 private:
  ColumnBuffer cells_;
};

class SlicedColumn final : public ColumnSource {
 public:
  SlicedColumn(std::shared_ptr<const ColumnSource> whole, size_t offset, size_t size)
      : ColumnSource(whole->type(), size), whole_(std::move(whole)), offset_(offset) {
    if (const auto* slice = dynamic_cast<const SlicedColumn*>(whole_.get())) {
      offset_ += slice->offset_;
      whole_ = std::shared_ptr(slice->whole_);
    }
  }

 private:
  ColumnView Fetch(RowKeys rows, ColumnBuffer& scratch) const override {
    absl::FixedArray<RowKey, kChunkRows> moved(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) moved[i] = rows[i] + offset_;
    return whole_->Read(moved, scratch);
  }

  std::shared_ptr<const ColumnSource> whole_;
  size_t offset_;
};

}  // namespace

Batch::Batch() : schema_(std::make_shared<const Schema>()) {}

Batch::Batch(std::shared_ptr<const Schema> schema, SharedColumns columns, size_t size)
    : schema_(std::move(schema)), owners_(std::move(columns)), size_(size) {
  columns_.reserve(owners_.size());
  for (const auto& owner : owners_) columns_.push_back(owner.get());
}

absl::StatusOr<Batch> Batch::FromColumns(Schema schema, SharedColumns columns, size_t size) {
  Batch batch(std::make_shared<const Schema>(std::move(schema)), std::move(columns), size);
  TICKSET_RETURN_IF_ERROR(CheckColumns(batch.schema(), batch.columns(), size));
  return batch;
}

absl::StatusOr<Batch> Batch::FromBuffers(Schema schema, std::vector<ColumnBuffer> buffers,
                                         size_t size) {
  SharedColumns columns(buffers.size());
  for (size_t i = 0; i < std::min(buffers.size(), schema.size()); ++i) {
    if (buffers[i].size() > 0 && !buffers[i].Holds(schema[i].type)) {
      return absl::InvalidArgumentError(absl::StrCat("the buffer for column '", schema[i].name,
                                                     "' is not of ", schema[i].type.ToString()));
    }
    columns[i] = std::make_shared<BufferColumn>(schema[i].type, std::move(buffers[i]));
  }
  return FromColumns(std::move(schema), std::move(columns), size);
}

absl::StatusOr<Batch> Batch::FromRows(Schema schema, absl::Span<const Row> rows) {
  TICKSET_RETURN_IF_ERROR(CheckSchema(schema));
  std::vector<ColumnBuffer> buffers;
  for (const Field& field : schema) buffers.emplace_back(field.type);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].size() != schema.size()) {
      return absl::InvalidArgumentError(absl::StrCat("row ", row, " has ", rows[row].size(),
                                                     " cells for ", schema.size(), " columns"));
    }
    for (size_t i = 0; i < schema.size(); ++i) {
      if (const auto status = AppendValue(schema[i].type, rows[row][i], buffers[i]); !status.ok()) {
        return absl::InvalidArgumentError(
            absl::StrCat("row ", row, ", column '", schema[i].name, "': ", status.message()));
      }
    }
  }
  return FromBuffers(std::move(schema), std::move(buffers), rows.size());
}

Batch Batch::Slice(size_t offset, size_t size) const {
  offset = std::min(offset, size_);
  size = std::min(size, size_ - offset);
  SharedColumns columns = owners_;
  if (offset > 0) {
    for (auto& column : columns) column = std::make_shared<SlicedColumn>(column, offset, size);
  }
  return {schema_, std::move(columns), size};
}

std::vector<Row> Batch::ToRows() const {
  std::vector<Row> rows(size_);
  ColumnBuffer scratch;
  for (const ColumnSource* column : columns_) {
    ForEachChunk(size_, [&](RowKeys chunk) {
      const ColumnView cells = column->Read(chunk, scratch);
      for (size_t i = 0; i < chunk.size(); ++i) {
        rows[chunk[i]].push_back(ReadValue(column->type(), cells, i));
      }
    });
  }
  return rows;
}

absl::Status CheckColumns(const Schema& schema, Columns columns, uint64_t extent) {
  if (columns.size() != schema.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("got ", columns.size(), " columns for a schema of ", schema.size()));
  }
  for (size_t i = 0; i < schema.size(); ++i) {
    const auto refuse = [&](const auto&... why) {
      return absl::InvalidArgumentError(absl::StrCat("column '", schema[i].name, "' ", why...));
    };
    if (columns[i] == nullptr) return refuse("is missing");
    if (columns[i]->type() != schema[i].type) {
      return refuse("is ", columns[i]->type().ToString(), ", not ", schema[i].type.ToString());
    }
    if (columns[i]->extent() < extent) {
      return refuse("has ", columns[i]->extent(), " cells of its type, too few for row ",
                    extent - 1);
    }
  }
  return absl::OkStatus();
}

std::string DescribeKey(const Schema& schema, Columns columns, RowKey row) {
  std::vector<std::string> parts;
  ColumnBuffer scratch;
  for (size_t i = 0; i < schema.size(); ++i) {
    if (schema[i].role != Field::Role::kKey) continue;
    const Value value = ReadValue(schema[i].type, columns[i]->Read({row}, scratch), 0);
    parts.push_back(absl::StrCat(schema[i].name, "=", DescribeValue(schema[i].type, value)));
  }
  return absl::StrJoin(parts, ", ");
}

absl::Status CheckCells(const Schema& schema, Columns columns, size_t column, RowKeys rows,
                        const ColumnView& cells) {
  for (size_t i = 0; cells.may_have_errors() && i < cells.size; ++i) {
    if (cells.state(i) != CellState::kError) continue;
    const std::string key = DescribeKey(schema, columns, rows[i]);
    return absl::FailedPreconditionError(absl::StrCat("cannot compute '", schema[column].name, "'",
                                                      key.empty() ? "" : " for ", key, ": ",
                                                      cells.causes[i]));
  }
  return absl::OkStatus();
}

absl::Status CheckForErrors(const Batch& batch) {
  absl::Status status;
  ColumnBuffer scratch;
  for (size_t i = 0; i < batch.schema().size(); ++i) {
    ForEachChunk(batch.size(), [&](RowKeys rows) {
      if (!status.ok()) return;
      status = CheckCells(batch.schema(), batch.columns(), i, rows,
                          batch.columns()[i]->Read(rows, scratch));
    });
  }
  return status;
}

}  // namespace tickset
