#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "arrow/csv/parser.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/arrow_status.h"
#include "tickset/engine/io/csv_records.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/log_file.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/text_input.h"

namespace tickset::io {
namespace {

using Parser = arrow::csv::BlockParser;

constexpr size_t kMaxPaddedFields = 64 << 20;  // In one piece of text.

// Calls `visit(text, is_quoted)` for each row. Only inlining rids the loop of Arrow's statuses.
template <typename Visit>
[[gnu::flatten]] void VisitFields(const Parser& parser, size_t column, Visit visit) {
  std::ignore = parser.VisitColumn(column, [&](const uint8_t* data, uint32_t size, bool is_quoted) {
    visit(std::string_view(reinterpret_cast<const char*>(data), size), is_quoted);
    return arrow::Status::OK();
  });
}

class CsvFile final : public LogFile {
 public:
  CsvFile(TextInput input, CsvHeader header, std::vector<std::string> nulls)
      : input_(std::move(input)), header_(std::move(header)), nulls_(std::move(nulls)) {
    names_ = header_.names;
    const std::vector<std::string> fields = CsvFields(header_.text, header_.delimiter);
    if (fields.empty()) return;
    first_field_ = fields.front();
    // Where every name is padded, padding is not data. Where every name and word is quoted, a bare
    // NA is R's missing value.
    is_padded_ = fields.size() > 1 && std::all_of(fields.begin() + 1, fields.end(),
                                                  [](auto& name) { return name.starts_with(' '); });
    if (std::ranges::count(header_.text, '"') >= 2 * std::ssize(fields) &&
        QuotesAllWords(input_.pending(), header_.delimiter)) {
      nulls_.emplace_back("NA");
    }
  }

  bool suggests_decimal_comma() const override { return header_.delimiter == ';'; }

  absl::Status Select(std::vector<SelectedColumn> columns) override {
    columns_ = std::move(columns);
    return absl::OkStatus();
  }

  absl::StatusOr<Job> Next() override {
    TICKSET_ASSIGN_OR_RETURN(TextPiece piece, input_.Next([&](std::string_view text) {
      return WholeCsvRecords(text, header_.delimiter);
    }));
    if (piece.text.empty()) return Job();
    return [this, piece = std::move(piece), progress = input_.progress()] {
      Block block = Parse(piece);
      block.progress = progress;
      return block;
    };
  }

 private:
  Block Parse(const TextPiece& piece) const {
    Block block{.origin = piece.origin};
    absl::StatusOr<std::shared_ptr<Parser>> parser = nullptr;
    // Arrow widens each empty line to a row, which in a wide file would be out of all proportion.
    const bool may_be_regular =
        piece.text.ends_with('\n') && piece.line_ends * names_.size() <= piece.text.size();
    if (may_be_regular) parser = ParseFields(piece.text);
    if (!may_be_regular || !parser.ok() || !IsRegular(**parser, piece.line_ends)) {
      parser = ParseFields(Tidy(piece.text, block));
    }
    if (!parser.ok()) return {.failure = At(piece.origin.Place(0), parser.status())};
    block.size = (*parser)->num_rows();
    for (const SelectedColumn& column : columns_) {
      block.columns.push_back({.text = Cells(**parser, column.position)});
    }
    block.store->parser = *std::move(parser);
    return block;
  }

  absl::StatusOr<std::shared_ptr<Parser>> ParseFields(std::string_view text) const {
    const arrow::csv::ParseOptions options{.delimiter = header_.delimiter,
                                           .quoting = absl::StrContains(text, '"'),
                                           .newlines_in_values = true,
                                           .ignore_empty_lines = false};
    auto parser = std::make_shared<Parser>(options, names_.size(), /*first_row=*/-1,
                                           /*max_num_rows=*/std::numeric_limits<int32_t>::max());
    uint32_t parsed = 0;
    TICKSET_RETURN_IF_ERROR(FromArrow(parser->Parse(text, &parsed)));
    if (parsed != text.size()) return BadData("the last record is cut short");
    return parser;
  }

  // Whether each line is one row of data. Blank rows and headers show in their first field.
  bool IsRegular(const Parser& parser, size_t lines) const {
    if (static_cast<size_t>(parser.num_rows()) != lines) return false;
    bool is_regular = true;
    VisitFields(parser, 0, [&](std::string_view field, bool) {
      if (field.empty() || field.back() == ' ' || field == first_field_ ||
          field.starts_with(kByteOrderMark))
        is_regular = false;
    });
    return is_regular;
  }

  // In a file of one column, an empty line is the only way to write a null.
  bool IsBlankOrHeader(std::string_view record) const {
    if (names_.size() == 1) return false;
    absl::ConsumePrefix(&record, kByteOrderMark);
    const char blanks[] = {header_.delimiter, ' ', '\t', '\x1a', '\0'};
    return record == header_.text || record.find_first_not_of(blanks) == std::string_view::npos;
  }

  // The rows of data in `text`, each with as many fields as the header. Notes their line numbers.
  std::string Tidy(std::string_view text, Block& block) const {
    std::string tidy;
    std::vector<uint64_t>& numbers = block.origin.numbers;
    for (uint64_t next_line = block.origin.first; !text.empty();) {
      CsvRecord record = FirstCsvRecord(text, header_.delimiter);
      text.remove_prefix(record.size);
      const uint64_t line = std::exchange(next_line, next_line + record.lines);
      if (IsBlankOrHeader(record.text)) continue;
      for (; record.fields > names_.size() && record.text.ends_with(header_.delimiter);
           --record.fields) {
        record.text.remove_suffix(1);
      }
      if (const absl::Status status = Check(record, numbers.size()); !status.ok()) {
        block.failure = At(block.origin.PlaceOfNumber(line), status);
        break;
      }
      if (record.fields < names_.size()) block.short_rows.push_back(numbers.size());
      numbers.push_back(line);
      tidy.append(record.text).append(names_.size() - record.fields, header_.delimiter) += '\n';
    }
    return tidy;
  }

  absl::Status Check(const CsvRecord& record, size_t rows_before) const {
    if (record.fields < names_.size() && rows_before * names_.size() > kMaxPaddedFields) {
      return BadData("too many short lines for a header this wide; give each all its fields");
    }
    if (record.end == CsvRecord::End::kOpenQuote || record.end == CsvRecord::End::kStrayQuote) {
      return BadData("a quote is opened and not closed");
    }
    if (record.fields <= names_.size()) return absl::OkStatus();
    return BadData("the line has ", record.fields, " fields and the header has ", names_.size(),
                   "; a field that holds the delimiter needs quotes");
  }

  std::vector<TextCell> Cells(const Parser& parser, size_t position) const {
    std::vector<TextCell> cells(parser.num_rows());
    TextCell* out = cells.data();
    VisitFields(parser, position, [&](std::string_view field, bool is_quoted) {
      const auto unquoted = field.empty() ? TextCell::Kind::kNull : TextCell::Kind::kBare;
      *out++ = {field, is_quoted ? TextCell::Kind::kQuoted : unquoted};
    });
    if (!is_padded_ && nulls_.empty()) return cells;
    for (TextCell& cell : cells) {
      if (cell.kind != TextCell::Kind::kBare) continue;
      if (is_padded_) cell = {absl::StripAsciiWhitespace(cell.text()), cell.kind};
      if (cell.size == 0 || std::ranges::find(nulls_, cell.text()) != nulls_.end()) cell = {};
    }
    return cells;
  }

  TextInput input_;
  CsvHeader header_;
  std::string first_field_;
  bool is_padded_ = false;
  std::vector<std::string> nulls_;
  std::vector<SelectedColumn> columns_;
};

absl::Status CheckHeader(const CsvHeader& header) {
  if (header.is_too_wide) return BadData("more than ", kMaxCsvColumns, " columns");
  if (header.has_open_quote) return BadData("a quote in the header is opened and not closed");
  const bool is_text =
      !absl::StrContains(header.text, '\0') && (header.is_accepted || IsUtf8(header.text));
  if (is_text) return absl::OkStatus();
  return BadData("the header is not UTF-8; name the file's encoding, as in --encoding UTF-16 or ",
                 "--encoding windows-1252");
}

}  // namespace

OpenedFile OpenCsv(const FileRequest& request, std::unique_ptr<ByteSource> bytes, Format format) {
  const LogOptions& options = request.options;
  TICKSET_ASSIGN_OR_RETURN(TextInput input,
                           TextInput::Open(std::move(bytes), request.name, options.encoding));
  std::string delimiters = format == Format::kTsv ? "\t,;|" : ",;\t|";
  if (options.delimiter) delimiters = *options.delimiter;
  std::optional<CsvHeader> header;
  while (!input.at_end() && !(header && header->has_rows)) {
    TICKSET_RETURN_IF_ERROR(input.Fill());
    header = FindCsvHeader(input.pending(), input.at_end(), delimiters, options.header_line,
                           request.check_names);
  }
  if (header) {
    if (const absl::Status status = CheckHeader(*header); !status.ok()) {
      return At(request.name, status);
    }
    input.Take(header->end);
  } else if (!absl::StripAsciiWhitespace(input.pending()).empty()) {
    return BadData(request.name, ": found no header line");
  }
  return std::make_unique<CsvFile>(std::move(input), header.value_or(CsvHeader()), options.nulls);
}

}  // namespace tickset::io
