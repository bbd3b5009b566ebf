// Parquet and Arrow IPC. Only the selected columns are imported, so others may be of any type.

#include <algorithm>

#include "arrow/array/data.h"
#include "arrow/c/bridge.h"
#include "arrow/io/interfaces.h"
#include "arrow/ipc/reader.h"
#include "arrow/record_batch.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/schema.h"
#include "parquet/column_reader.h"
#include "parquet/file_reader.h"

#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/arrow_status.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/log_file.h"
#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;

constexpr int64_t kBatchRows = 8192;  // Few, so that those in flight leave the cache to the tables.

absl::StatusOr<Batch> Import(const arrow::RecordBatch& rows) {
  TICKSET_RETURN_IF_ERROR(FromArrow(rows.Validate()));
  ArrowSchema schema;
  ArrowArray array;
  TICKSET_RETURN_IF_ERROR(FromArrow(arrow::ExportRecordBatch(rows, &array, &schema)));
  absl::StatusOr<Batch> batch = ImportBatch(schema, &array);
  schema.release(&schema);
  return batch;
}

// Decodes the next values of an INT96 column over those that Arrow made of them. Spark writes the
// two parts as signed numbers, which Arrow takes as unsigned, and so misreads the farthest times.
void RedoInt96(parquet::Int96Reader& reader, arrow::ArrayData& micros) {
  for (int64_t i = 0; i < micros.length; ++i) {
    parquet::Int96 value;
    int16_t level = 0;
    int64_t values_read = 0;
    reader.ReadBatch(1, &level, nullptr, &value, &values_read);
    if (values_read == 0) continue;
    const int64_t days = static_cast<int32_t>(value.value[2]) - parquet::kJulianToUnixEpochDays;
    const auto nanos = static_cast<int64_t>(parquet::DecodeInt96Timestamp(value).nanoseconds);
    micros.GetMutableValues<uint64_t>(1)[i] =
        static_cast<uint64_t>(days) * parquet::kMicrosecondsPerDay + nanos / 1000;
  }
}

class ColumnarFile : public LogFile {
 public:
  ColumnarFile(std::unique_ptr<ByteSource> bytes, std::string name)
      : bytes_(std::move(bytes)), origin_{.file = std::move(name), .unit = "row"} {}

  virtual absl::Status Open() = 0;

  absl::Status Select(std::vector<SelectedColumn> columns) final {
    std::vector<int> fields;
    fields.reserve(columns.size());
    for (const SelectedColumn& column : columns) fields.push_back(column.position);
    std::ranges::sort(fields);
    fields.erase(std::ranges::unique(fields).begin(), fields.end());
    for (const SelectedColumn& column : columns) {
      positions_.push_back(std::ranges::lower_bound(fields, column.position) - fields.begin());
    }
    const absl::Status status = Start(fields);
    return status.ok() ? status : At(origin_.file, status);
  }

  absl::StatusOr<Job> Next() final {
    if (unread_ == nullptr) {
      absl::StatusOr<RecordBatch> next = ReadBatch();
      if (!next.ok()) return At(origin_.Place(0), next.status());
      if (*next == nullptr) return Job();
      unread_ = *std::move(next);
    }
    const RecordBatch rows = unread_->Slice(0, kBatchRows);
    unread_ = unread_->num_rows() > kBatchRows ? unread_->Slice(kBatchRows) : nullptr;
    const Origin origin = origin_;
    origin_.first += rows->num_rows();
    return [this, rows, origin, progress = Progress()] { return ToBlock(*rows, origin, progress); };
  }

 protected:
  // Batches then have these fields, which ascend.
  virtual absl::Status Start(const std::vector<int>& fields) = 0;
  // Null at the end.
  virtual absl::StatusOr<RecordBatch> ReadBatch() = 0;
  virtual double Progress() const = 0;

  uint64_t rows_read() const { return origin_.first - 1; }

  std::unique_ptr<ByteSource> bytes_;

 private:
  Block ToBlock(const arrow::RecordBatch& rows, const Origin& origin, double progress) const {
    absl::StatusOr<Batch> imported = Import(rows);
    if (!imported.ok()) return {.failure = At(origin.file, imported.status())};
    const auto batch = std::make_shared<const Batch>(*std::move(imported));
    Block block{.size = batch->size(), .origin = origin, .progress = progress};
    for (const size_t position : positions_) {
      const ColumnSource* cells = batch->columns()[position];
      block.columns.push_back({.typed = {batch, cells}, .declared = cells->type()});
    }
    return block;
  }

  Origin origin_;
  std::vector<size_t> positions_;
  RecordBatch unread_;
};

class ParquetFile final : public ColumnarFile {
 public:
  using ColumnarFile::ColumnarFile;

  absl::Status Open() override {
    TICKSET_ASSIGN_OR_RETURN(file_, bytes_->AsFile());
    TICKSET_RETURN_IF_ERROR(MakeReader());
    for (const auto& field : reader_->manifest().schema_fields) {
      names_.push_back(field.field->name());
    }
    return absl::OkStatus();
  }

 private:
  absl::Status MakeReader() {
    properties_.set_pre_buffer(false);  // Or it would hold the whole file.
    properties_.set_batch_size(kBatchRows);
    properties_.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    // Arrow's default pool holds on to tens of megabytes of freed pages.
    arrow::MemoryPool* pool = arrow::system_memory_pool();
    parquet::ReaderProperties pages(pool);
    pages.enable_buffered_stream();
    pages.set_buffer_size(256 << 10);
    pages.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    TICKSET_RETURN_IF_ERROR(FromArrow(builder.Open(file_, pages, metadata_)));
    TICKSET_ASSIGN_OR_RETURN(
        reader_, FromArrow(builder.memory_pool(pool)->properties(properties_)->Build()));
    metadata_ = reader_->parquet_reader()->metadata();
    return absl::OkStatus();
  }

  // Keeping a dictionary spares a copy of each string, but Arrow rebuilds it for every batch.
  bool HasSmallDictionaries(int leaf) const {
    constexpr int64_t kSmallBytes = 16 << 10;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const auto chunk = metadata_->RowGroup(group)->ColumnChunk(leaf);
      if (chunk->type() != parquet::Type::BYTE_ARRAY || !chunk->has_dictionary_page() ||
          chunk->data_page_offset() - chunk->dictionary_page_offset() > kSmallBytes) {
        return false;
      }
    }
    return true;
  }

  absl::Status Start(const std::vector<int>& fields) override try {
    for (const int field : fields) {
      const parquet::arrow::SchemaField& column = reader_->manifest().schema_fields[field];
      if (!column.is_leaf()) {
        return BadData("column ", Quoted(names_[field]), " is of type ",
                       column.field->type()->ToString(), ", which a query cannot use");
      }
      leaves_.push_back(column.column_index);
      properties_.set_read_dictionary(leaves_.back(), HasSmallDictionaries(leaves_.back()));
    }
    return MakeReader();
  } catch (const parquet::ParquetException& error) {
    return BadData(error.what());
  }

  absl::Status StartGroup(int group) {
    TICKSET_ASSIGN_OR_RETURN(batches_, FromArrow(reader_->GetRecordBatchReader({group}, leaves_)));
    int96_readers_.clear();
    for (size_t i = 0; i < leaves_.size(); ++i) {
      if (metadata_->schema()->Column(leaves_[i])->physical_type() == parquet::Type::INT96) {
        int96_readers_.emplace_back(i,
                                    reader_->parquet_reader()->RowGroup(group)->Column(leaves_[i]));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<RecordBatch> ReadBatch() override try {
    RecordBatch batch;
    while (true) {
      if (batches_ != nullptr) TICKSET_RETURN_IF_ERROR(FromArrow(batches_->ReadNext(&batch)));
      if (batch != nullptr) break;
      if (next_group_ == metadata_->num_row_groups()) return nullptr;
      TICKSET_RETURN_IF_ERROR(StartGroup(next_group_++));
    }
    for (const auto& [column, reader] : int96_readers_) {
      RedoInt96(static_cast<parquet::Int96Reader&>(*reader), *batch->column_data(column));
    }
    // Parquet's reader does not check that text is UTF-8.
    TICKSET_RETURN_IF_ERROR(FromArrow(batch->ValidateFull()));
    return batch;
  } catch (const parquet::ParquetException& error) {
    return BadData(error.what());
  }

  double Progress() const override {
    return static_cast<double>(rows_read()) / std::max<int64_t>(metadata_->num_rows(), 1);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  parquet::ArrowReaderProperties properties_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<int> leaves_;
  int next_group_ = 0;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<std::pair<int, std::shared_ptr<parquet::ColumnReader>>> int96_readers_;
};

// Either the file format or the stream format.
class IpcFile final : public ColumnarFile {
 public:
  using ColumnarFile::ColumnarFile;

  absl::Status Open() override {
    arrow::ipc::IpcReadOptions options;
    options.use_threads = false;
    if (bytes_->start() == "ARRO") {
      TICKSET_ASSIGN_OR_RETURN(const auto file, bytes_->AsFile());
      TICKSET_ASSIGN_OR_RETURN(file_,
                               FromArrow(arrow::ipc::RecordBatchFileReader::Open(file, options)));
    } else {
      input_ = bytes_->AsStream();
      TICKSET_ASSIGN_OR_RETURN(
          stream_, FromArrow(arrow::ipc::RecordBatchStreamReader::Open(input_, options)));
    }
    names_ = (file_ ? file_->schema() : stream_->schema())->field_names();
    return absl::OkStatus();
  }

 private:
  absl::Status Start(const std::vector<int>& fields) override {
    fields_ = fields;
    return absl::OkStatus();
  }

  absl::StatusOr<RecordBatch> ReadBatch() override {
    if (file_ && next_batch_ == file_->num_record_batches()) return nullptr;
    TICKSET_ASSIGN_OR_RETURN(
        RecordBatch batch,
        file_ ? FromArrow(file_->ReadRecordBatch(next_batch_++)) : ReadFromStream());
    if (batch == nullptr) return nullptr;
    TICKSET_ASSIGN_OR_RETURN(batch, FromArrow(batch->SelectColumns(fields_)));
    // The buffers are the file's own bytes, so their offsets are not to be trusted.
    TICKSET_RETURN_IF_ERROR(FromArrow(batch->ValidateFull()));
    return batch;
  }

  absl::StatusOr<RecordBatch> ReadFromStream() {
    const int64_t start = *input_->Tell();
    TICKSET_ASSIGN_OR_RETURN(RecordBatch batch, FromArrow(stream_->Next()));
    if (batch != nullptr || *input_->Tell() > start) return batch;
    return BadData("the stream has no end marker, so it may be cut short");
  }

  double Progress() const override {
    return file_ ? static_cast<double>(next_batch_) / file_->num_record_batches()
                 : bytes_->progress();
  }

  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  std::shared_ptr<arrow::io::InputStream> input_;
  std::shared_ptr<arrow::RecordBatchReader> stream_;
  std::vector<int> fields_;
  int next_batch_ = 0;
};

}  // namespace

OpenedFile OpenColumnar(const FileRequest& request, std::unique_ptr<ByteSource> bytes,
                        Format format) {
  std::unique_ptr<ColumnarFile> file;
  if (format == Format::kParquet) {
    file = std::make_unique<ParquetFile>(std::move(bytes), request.name);
  } else {
    file = std::make_unique<IpcFile>(std::move(bytes), request.name);
  }
  if (const absl::Status status = file->Open(); !status.ok()) return At(request.name, status);
  return file;
}

}  // namespace tickset::io
