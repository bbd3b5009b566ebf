#include "tickset/engine/io/log_file.h"

#include "tickset/engine/io/errors.h"

namespace tickset::io {
namespace {

Format FormatOfStart(std::string_view start) {
  if (start == "PAR1") return Format::kParquet;
  if (start == "ARRO" || start == "\xff\xff\xff\xff") return Format::kArrow;
  if (start.starts_with('{') || start == "\xef\xbb\xbf{") return Format::kJsonLines;
  return Format::kCsv;
}

}  // namespace

void Block::FailAt(size_t row, const absl::Status& cause) {
  if (row >= size) return;
  size = row;
  failure = At(origin.Place(row), cause);
}

absl::StatusOr<std::unique_ptr<LogFile>> OpenLogFile(const FileRequest& request) {
  auto bytes = ByteSource::Open(request.path, request.stop);
  if (!bytes.ok()) return At(request.name, bytes.status());
  const Format format =
      request.options.format.value_or(FormatOfPath(WithoutCompressionSuffix(request.path))
                                          .value_or(FormatOfStart((*bytes)->start())));
  switch (format) {
    case Format::kCsv:
    case Format::kTsv:
      return OpenCsv(request, *std::move(bytes), format);
    case Format::kJsonLines:
    case Format::kDebezium:
      return OpenJson(request, *std::move(bytes), format);
    case Format::kParquet:
    case Format::kArrow:
      return OpenColumnar(request, *std::move(bytes), format);
    case Format::kTable:
      break;
  }
  return WrongCall("a table is for people to read, and is not an input format");
}

}  // namespace tickset::io
