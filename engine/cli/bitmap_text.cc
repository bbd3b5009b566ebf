#include "tickset/engine/cli/bitmap_text.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "absl/strings/str_replace.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/cell_text.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/log_file.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/text_input.h"
#include "tickset/engine/query/names.h"

namespace tickset::cli {
namespace {

// Ctrl-C simply ends these commands, so no read is ever asked to stop.
const std::atomic<bool> kNeverStop = false;

std::vector<std::string> PathsOf(const BitmapFlags& flags) {
  return flags.files.empty() ? std::vector<std::string>{"-"} : flags.files;
}

std::string NameOf(const std::string& path) { return path == "-" ? "standard input" : path; }

// Strings and bytes are taken as they are, and other types as replay would write them.
absl::StatusOr<TextRows::Column> TextOfTyped(const ColumnSource& source, io::Block& block) {
  std::vector<RowKey> rows(block.size);
  std::iota(rows.begin(), rows.end(), 0);
  ColumnBuffer scratch;
  const ColumnView cells = source.Read(rows, scratch);
  const io::CellText writer(source.type());
  TextRows::Column column(block.size);
  std::string text;
  for (size_t i = 0; i < block.size; ++i) {
    if (cells.state(i) == CellState::kError)
      return io::BadData(block.origin.Place(i), ": ", cells.causes[i]);
    if (!cells.has_value(i)) continue;
    if (source.type().is_bytes()) {
      text = cells.as<std::string_view>()[i];
    } else {
      text.clear();
      writer.Append(cells, i, text);
    }
    column[i] = block.store->Copy(text);
  }
  return column;
}

absl::Status VisitBlock(io::Block block, VisitRows visit) {
  if (!block.short_rows.empty())
    block.FailAt(block.short_rows[0], io::BadData("there are fewer fields than in the header"));
  if (!block.failure.ok() || block.size == 0) return block.failure;
  TextRows rows{.place = [&](size_t row) { return block.origin.Place(row); }};
  for (const io::Block::Column& cells : block.columns) {
    TextRows::Column& column = rows.columns.emplace_back(block.size);
    if (cells.typed != nullptr) {
      TICKSET_ASSIGN_OR_RETURN(column, TextOfTyped(*cells.typed, block));
      continue;
    }
    for (size_t i = 0; i < block.size; ++i) {
      if (!cells.text[i].is_null()) column[i] = cells.text[i].text();
    }
  }
  return visit(rows);
}

absl::Status ReadTable(const std::string& path, const io::LogOptions& options,
                       const std::vector<std::string>& wanted, VisitRows visit) {
  const auto find_columns =
      [&](absl::Span<const std::string> names) -> absl::StatusOr<std::vector<io::SelectedColumn>> {
    std::vector<io::SelectedColumn> columns(wanted.size());
    for (size_t i = 0; i < wanted.size(); ++i) {
      TICKSET_ASSIGN_OR_RETURN(columns[i].position, MatchName(names, wanted[i]));
    }
    return columns;
  };
  std::string table;
  TICKSET_ASSIGN_OR_RETURN(
      const auto file,
      io::OpenLogFile({.path = path,
                       .name = NameOf(path),
                       .options = options,
                       .stop = kNeverStop,
                       .check_names = [&](auto names) { return find_columns(names).status(); },
                       .table = table}));
  if (file->names().empty()) return absl::OkStatus();
  const auto columns = find_columns(file->names());
  if (!columns.ok()) return io::WrongCall(io::At(NameOf(path), columns.status()));
  TICKSET_RETURN_IF_ERROR(file->Select(*columns));
  while (true) {
    TICKSET_ASSIGN_OR_RETURN(const io::LogFile::Job parse, file->Next());
    if (!parse) return absl::OkStatus();
    TICKSET_RETURN_IF_ERROR(VisitBlock(parse(), visit));
  }
}

// How much of `text` is whole lines. A final carriage return waits for its line feed.
size_t WholeLines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text.find_last_of("\r\n") + 1;
}

void SplitLines(std::string_view text, TextRows::Column& lines) {
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  lines.clear();
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.emplace_back();
    if (!std::ranges::all_of(line, [](char c) { return c == ' ' || c == '\t'; }))
      lines.back() = line;
  }
}

absl::Status ReadLines(const std::string& path, const std::string& encoding, VisitRows visit) {
  auto bytes = io::ByteSource::Open(path, kNeverStop);
  if (!bytes.ok()) return io::At(NameOf(path), bytes.status());
  TICKSET_ASSIGN_OR_RETURN(io::TextInput input,
                           io::TextInput::Open(*std::move(bytes), NameOf(path), encoding));
  io::TextPiece piece;
  TextRows rows{.columns = {{}}, .place = [&](size_t row) { return piece.origin.Place(row); }};
  while (true) {
    TICKSET_ASSIGN_OR_RETURN(piece, input.Next(WholeLines));
    if (piece.text.empty()) return absl::OkStatus();
    if (const size_t zero = piece.text.find('\0'); zero != std::string::npos) {
      return io::BadData(rows.place(std::count(piece.text.data(), piece.text.data() + zero, '\n')),
                         ": a zero byte is not text; UTF-16 needs --encoding, and Parquet or Arrow "
                         "needs --column");
    }
    SplitLines(piece.text, rows.columns[0]);
    TICKSET_RETURN_IF_ERROR(visit(rows));
  }
}

}  // namespace

absl::Status ReadColumns(const BitmapFlags& flags, const std::vector<std::string>& names,
                         VisitRows visit) {
  io::LogOptions options{.encoding = flags.encoding};
  if (!flags.input_format.empty()) {
    TICKSET_ASSIGN_OR_RETURN(options.format, io::ParseFormat(flags.input_format));
  }
  if (options.format == io::Format::kDebezium)
    return io::WrongCall("a Debezium feed has deletes, so only replay reads it");
  for (const std::string& path : PathsOf(flags))
    TICKSET_RETURN_IF_ERROR(ReadTable(path, options, names, visit));
  return absl::OkStatus();
}

absl::Status ReadValues(const BitmapFlags& flags, VisitRows visit) {
  if (!flags.column.empty()) return ReadColumns(flags, {flags.column}, visit);
  if (!flags.input_format.empty()) return io::WrongCall("--input-format needs --column");
  for (const std::string& path : PathsOf(flags))
    TICKSET_RETURN_IF_ERROR(ReadLines(path, flags.encoding, visit));
  return absl::OkStatus();
}

absl::StatusOr<LineWriter> LineWriter::Open(const std::string& path) {
  LineWriter writer;
  TICKSET_ASSIGN_OR_RETURN(writer.file_, io::OutputFile::Open(path));
  writer.is_terminal_ = writer.file_->is_terminal();
  return writer;
}

absl::Status LineWriter::Write(std::string_view line) {
  constexpr size_t kBufferBytes = 1 << 16;
  if (is_terminal_) {
    pending_ += io::Printable(line);
  } else if (line.empty() || line.find('\n') != std::string_view::npos) {
    // Only a column can hold these, and they would not read back as one value.
    absl::StrAppend(&pending_, "\"", absl::StrReplaceAll(line, {{"\"", "\"\""}}), "\"");
  } else {
    pending_ += line;
  }
  pending_ += '\n';
  return pending_.size() < kBufferBytes ? absl::OkStatus() : Flush();
}

absl::Status LineWriter::Flush() {
  absl::Status status = file_->Write(pending_);
  pending_.clear();
  return status;
}

absl::Status LineWriter::Commit() {
  TICKSET_RETURN_IF_ERROR(Flush());
  return file_->Commit();
}

}  // namespace tickset::cli
