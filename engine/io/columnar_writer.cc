#include "arrow/c/bridge.h"
#include "arrow/io/interfaces.h"
#include "arrow/ipc/writer.h"
#include "arrow/record_batch.h"
#include "parquet/arrow/writer.h"

#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/arrow_status.h"
#include "tickset/engine/io/table_writer.h"

namespace tickset::io {
namespace {

class FileStream final : public arrow::io::OutputStream {
 public:
  explicit FileStream(OutputFile& file) : file_(file) {}

  // Arrow's status would lose the code that tells a closed pipe from a failure.
  const absl::Status& failure() const { return failure_; }

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Write(const void* data, int64_t size) override {
    position_ += size;
    if (failure_.ok()) failure_ = file_.Write({static_cast<const char*>(data), size_t(size)});
    return arrow::Status::OK();
  }

 private:
  OutputFile& file_;
  absl::Status failure_;
  int64_t position_ = 0;
};

class ColumnarWriter final : public TableWriter {
 public:
  ColumnarWriter(Schema schema, OutputFile& file)
      : schema_(std::move(schema)), stream_(std::make_shared<FileStream>(file)) {
    StartBatch();
  }

  absl::Status Open(Format format, bool is_read_as_written) {
    ArrowSchema exported;
    ExportSchema(schema_, &exported);
    TICKSET_ASSIGN_OR_RETURN(arrow_schema_, FromArrow(arrow::ImportSchema(&exported)));
    if (format == Format::kArrow) {
      is_stream_ = is_read_as_written;
      TICKSET_ASSIGN_OR_RETURN(
          ipc_, FromArrow(is_stream_ ? arrow::ipc::MakeStreamWriter(stream_, arrow_schema_)
                                     : arrow::ipc::MakeFileWriter(stream_, arrow_schema_)));
      return absl::OkStatus();
    }
    TICKSET_ASSIGN_OR_RETURN(
        parquet_,
        FromArrow(parquet::arrow::FileWriter::Open(
            *arrow_schema_, arrow::default_memory_pool(), stream_,
            parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build(),
            parquet::ArrowWriterProperties::Builder().store_schema()->build())));
    return absl::OkStatus();
  }

  absl::Status Write(absl::Span<const ColumnView> columns,
                     absl::Span<const uint32_t> rows) override {
    constexpr size_t kBatchRows = 65536;
    constexpr size_t kBatchBytes = 64 << 20;
    for (const uint32_t row : rows) {
      for (size_t i = 0; i < columns.size(); ++i) AppendCell(columns[i], row, i);
      if (++rows_ == kBatchRows || bytes_ >= kBatchBytes) TICKSET_RETURN_IF_ERROR(WriteBatch());
    }
    return absl::OkStatus();
  }

  absl::Status Flush() override { return is_stream_ ? WriteBatch() : absl::OkStatus(); }

  absl::Status Finish() override {
    TICKSET_RETURN_IF_ERROR(WriteBatch());
    TICKSET_RETURN_IF_ERROR(FromArrow(ipc_ ? ipc_->Close() : parquet_->Close()));
    return stream_->failure();
  }

 private:
  void StartBatch() {
    buffers_.clear();
    for (const Field& field : schema_) buffers_.emplace_back(field.type);
    rows_ = bytes_ = 0;
  }

  void AppendCell(const ColumnView& cells, size_t row, size_t column) {
    if (!cells.has_value(row)) return buffers_[column].AppendNull();
    VisitCellWidth(schema_[column].type, [&]<typename T>(T) {
      buffers_[column].Append(cells.as<T>()[row]);
      if constexpr (std::is_same_v<T, std::string_view>) bytes_ += cells.as<T>()[row].size();
    });
  }

  absl::Status WriteBatch() {
    if (rows_ == 0) return absl::OkStatus();
    TICKSET_ASSIGN_OR_RETURN(const Batch batch,
                             Batch::FromBuffers(schema_, std::move(buffers_), rows_));
    StartBatch();
    ArrowArray exported;
    TICKSET_RETURN_IF_ERROR(ExportBatch(batch, &exported));
    TICKSET_ASSIGN_OR_RETURN(const auto rows,
                             FromArrow(arrow::ImportRecordBatch(&exported, arrow_schema_)));
    TICKSET_RETURN_IF_ERROR(
        FromArrow(ipc_ ? ipc_->WriteRecordBatch(*rows) : parquet_->WriteRecordBatch(*rows)));
    return stream_->failure();
  }

  Schema schema_;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  std::shared_ptr<FileStream> stream_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> ipc_;
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;
  bool is_stream_ = false;
  std::vector<ColumnBuffer> buffers_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TableWriter>> MakeColumnarWriter(Format format, const Schema& schema,
                                                                OutputFile& file) {
  auto writer = std::make_unique<ColumnarWriter>(schema, file);
  TICKSET_RETURN_IF_ERROR(writer->Open(format, file.is_read_as_written()));
  return writer;
}

}  // namespace tickset::io
