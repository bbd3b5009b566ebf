#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/json_rows.h"
#include "tickset/engine/io/log_file.h"
#include "tickset/engine/io/text_input.h"
#include "tickset/engine/query/names.h"

namespace tickset::io {
namespace {

class JsonFile final : public LogFile {
 public:
  JsonFile(const FileRequest& request, TextInput input, Format format)
      : input_(std::move(input)),
        format_(format),
        options_(request.options),
        table_(request.table) {}

  // Lines need not all have the same members, so this reads until the names will do. Of a pipe it
  // sees only the first lines, and takes the user's word for the names in --types.
  absl::Status FindNames(const FileRequest& request) {
    NameCollector collector;
    for (size_t pieces = 1;; ++pieces) {
      TICKSET_ASSIGN_OR_RETURN(TextPiece piece, NextPiece());
      if (piece.text.empty()) break;
      const Block block = Parse(piece, &collector);
      if (block.size == 0 && block.failure.ok()) continue;
      names_ = collector.names();
      if (!request.can_reread) {
        for (const Field& field : request.options.types) {
          if (!MatchName(names_, field.name).ok()) names_.push_back(field.name);
        }
      }
      const bool will_do = request.check_names(names_).ok();
      if (!will_do) TICKSET_RETURN_IF_ERROR(block.failure);
      if (!will_do && request.can_reread) continue;
      if (pieces > 1 && request.can_reread) return Rewind(request);
      first_piece_ = std::move(piece);
      break;
    }
    return absl::OkStatus();
  }

  absl::Status Select(std::vector<SelectedColumn> columns) override {
    selection_ = JsonSelection(names_, std::move(columns));
    return absl::OkStatus();
  }

  absl::StatusOr<Job> Next() override {
    TextPiece piece = std::exchange(first_piece_, {});
    if (piece.text.empty()) {
      TICKSET_ASSIGN_OR_RETURN(piece, NextPiece());
    }
    if (piece.text.empty()) return Job();
    return [this, piece = std::move(piece), progress = input_.progress()] {
      Block block = Parse(piece, nullptr);
      block.progress = progress;
      return block;
    };
  }

 private:
  absl::Status Rewind(const FileRequest& request) {
    TICKSET_ASSIGN_OR_RETURN(auto bytes, ByteSource::Open(request.path, request.stop));
    TICKSET_ASSIGN_OR_RETURN(
        input_, TextInput::Open(std::move(bytes), request.name, request.options.encoding));
    return absl::OkStatus();
  }

  absl::StatusOr<TextPiece> NextPiece() {
    auto piece = input_.Next([](std::string_view text) { return text.rfind('\n') + 1; });
    if (piece.ok() && !piece->text.empty()) piece->text.append(JsonWalker::kPadding, ' ');
    return piece;
  }

  Block Parse(const TextPiece& piece, NameCollector* collector) const {
    Block block{.origin = piece.origin};
    const std::unique_ptr<JsonRows> rows =
        format_ == Format::kDebezium
            ? MakeDebeziumRows(selection_, collector, block, options_, table_)
            : std::make_unique<JsonRows>(selection_, collector, block);
    uint64_t number = piece.origin.first;
    for (std::string_view line : absl::StrSplit(piece.text, '\n')) {
      line = absl::StripAsciiWhitespace(line);
      const absl::Status status = line.empty() ? absl::OkStatus() : rows->Add(line, number);
      if (!status.ok()) {
        block.failure = At(piece.origin.PlaceOfNumber(number), status);
        break;
      }
      ++number;
    }
    return block;
  }

  TextInput input_;
  Format format_;
  const LogOptions& options_;
  std::string& table_;
  TextPiece first_piece_;
  JsonSelection selection_;
};

}  // namespace

OpenedFile OpenJson(const FileRequest& request, std::unique_ptr<ByteSource> bytes, Format format) {
  TICKSET_ASSIGN_OR_RETURN(
      TextInput input, TextInput::Open(std::move(bytes), request.name, request.options.encoding));
  auto file = std::make_unique<JsonFile>(request, std::move(input), format);
  TICKSET_RETURN_IF_ERROR(file->FindNames(request));
  return file;
}

}  // namespace tickset::io
