#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/aligned_table.h"
#include "tickset/engine/io/cell_text.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/table_writer.h"

namespace tickset::io {
namespace {

using Views = absl::Span<const ColumnView>;
using Rows = absl::Span<const uint32_t>;

class TextWriter : public TableWriter {
 public:
  TextWriter(const Schema& schema, OutputFile& file) : file_(file) {
    for (const Field& field : schema) texts_.emplace_back(field.type);
  }

  absl::Status Write(Views columns, Rows rows) override {
    constexpr size_t kBufferBytes = 64 << 10;
    for (const uint32_t row : rows) {
      AppendRow(columns, row);
      out_ += '\n';
      if (out_.size() >= kBufferBytes) TICKSET_RETURN_IF_ERROR(Flush());
    }
    return absl::OkStatus();
  }

  absl::Status Flush() final {
    const absl::Status status = file_.Write(out_);
    out_.clear();
    return status;
  }

 protected:
  virtual void AppendRow(Views columns, size_t row) = 0;

  std::vector<CellText> texts_;
  std::string out_;

 private:
  OutputFile& file_;
};

class CsvWriter final : public TextWriter {
 public:
  CsvWriter(const Schema& schema, OutputFile& file, char delimiter)
      : TextWriter(schema, file), delimiter_(delimiter), is_terminal_(file.is_terminal()) {
    for (const Field& field : schema) {
      if (!out_.empty()) out_ += delimiter_;
      out_ += field.name;
      QuoteFrom(out_.size() - field.name.size());
    }
    out_ += '\n';
  }

 private:
  void AppendRow(Views columns, size_t row) override {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i > 0) out_ += delimiter_;
      if (!columns[i].has_value(row)) continue;
      const size_t start = out_.size();
      texts_[i].Append(columns[i], row, out_);
      if (texts_[i].type().is_bytes()) QuoteFrom(start);
    }
  }

  // Puts the last field in quotes if it needs them. The empty string does, to differ from null.
  void QuoteFrom(size_t start) {
    if (is_terminal_) out_.replace(start, std::string::npos, Printable(out_.substr(start)));
    const std::string_view field = std::string_view(out_).substr(start);
    const auto is_special = [&](char c) {
      return c == delimiter_ || c == '"' || c == '\n' || c == '\r';
    };
    if (!field.empty() && field.front() != ' ' && std::ranges::none_of(field, is_special)) return;
    const std::string escaped = absl::StrReplaceAll(field, {{"\"", "\"\""}});
    out_.resize(start);
    absl::StrAppend(&out_, "\"", escaped, "\"");
  }

  char delimiter_;
  bool is_terminal_;
};

class JsonLinesWriter final : public TextWriter {
 public:
  JsonLinesWriter(const Schema& schema, OutputFile& file) : TextWriter(schema, file) {
    for (const Field& field : schema) {
      std::string& prefix = prefixes_.emplace_back(prefixes_.empty() ? "{" : ",");
      AppendJsonString(field.name, prefix);
      prefix += ':';
    }
  }

 private:
  void AppendRow(Views columns, size_t row) override {
    for (size_t i = 0; i < columns.size(); ++i) {
      out_ += prefixes_[i];
      texts_[i].AppendJson(columns[i], row, out_);
    }
    out_ += '}';
  }

  std::vector<std::string> prefixes_;
};

class AlignedWriter final : public TextWriter {
 public:
  AlignedWriter(const Schema& schema, OutputFile& file)
      : TextWriter(schema, file), table_(schema) {}

  absl::Status Write(Views columns, Rows rows) override {
    table_.Measure(columns, rows);
    AppendHeaderOnce();
    return TextWriter::Write(columns, rows);
  }

  absl::Status Finish() override {
    AppendHeaderOnce();
    return Flush();
  }

 private:
  void AppendHeaderOnce() {
    if (!std::exchange(has_header_, true)) out_ += table_.Header() + '\n' + table_.Rule() + '\n';
  }
  void AppendRow(Views columns, size_t row) override { out_ += table_.Line(columns, row); }

  AlignedTable table_;
  bool has_header_ = false;
};

}  // namespace

std::unique_ptr<TableWriter> MakeTextWriter(Format format, const Schema& schema, OutputFile& file) {
  if (format == Format::kJsonLines) return std::make_unique<JsonLinesWriter>(schema, file);
  if (format == Format::kTable) return std::make_unique<AlignedWriter>(schema, file);
  return std::make_unique<CsvWriter>(schema, file, format == Format::kTsv ? '\t' : ',');
}

}  // namespace tickset::io
