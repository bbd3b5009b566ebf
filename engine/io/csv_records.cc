#include "tickset/engine/io/csv_records.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "arrow/csv/parser.h"

namespace tickset::io {
namespace {

constexpr size_t kSampleRecords = 50;
constexpr size_t kNone = std::string_view::npos;

// The position of the quote that closes the one at `open`, or kNone.
size_t ClosingQuote(std::string_view text, size_t open) {
  size_t at = text.find('"', open + 1);
  while (at != kNone && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

struct SampleRow {
  CsvRecord record;
  std::vector<std::string> names;
  size_t filled = 0;  // Fields that are not blank.
  size_t end = 0;
};

std::vector<SampleRow> Sample(std::string_view text, bool is_whole_file, char delimiter,
                              uint64_t first_line) {
  std::vector<SampleRow> rows;
  uint64_t line = 1;
  for (size_t at = 0; at < text.size() && rows.size() < kSampleRecords;) {
    const CsvRecord record = FirstCsvRecord(text.substr(at), delimiter);
    if (record.end != CsvRecord::End::kLineEnd && !is_whole_file) break;
    at += record.size;
    if (std::exchange(line, line + record.lines) < first_line || record.text.empty()) continue;
    SampleRow row{.record = record, .end = at};
    if (record.fields <= kMaxCsvColumns) {
      row.names = CsvFields(record.text, delimiter);
    } else {
      row.filled = record.fields;
    }
    for (std::string& name : row.names) {
      absl::StripAsciiWhitespace(&name);
      row.filled += name.empty() ? 0 : 1;
    }
    if (row.filled > 0 || !rows.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

size_t CountOfWidth(absl::Span<const SampleRow> rows, size_t fields) {
  return std::ranges::count(rows, fields, [](const SampleRow& row) { return row.record.fields; });
}

// One cell above a wider table, or fewer fields than most rows fill.
bool LooksLikeTitle(absl::Span<const SampleRow> rows) {
  const SampleRow& first = rows.front();
  const auto rest = rows.subspan(1);
  // An index column, as pandas writes it, has no name.
  if (first.filled == 1 && first.names.size() == 2 && first.names[0].empty()) return false;
  const size_t wider = std::ranges::count_if(rest, [&](const SampleRow& row) {
    return first.filled <= 1 ? row.filled > 1 : row.filled > first.record.fields;
  });
  return 2 * wider > rest.size() || first.filled == 0;
}

bool HasNumber(const SampleRow& row) {
  return std::ranges::any_of(row.names, [](const std::string& name) {
    return !name.empty() && name.find_first_not_of("0123456789.,-") == kNone;
  });
}

}  // namespace

CsvRecord FirstCsvRecord(std::string_view text, char delimiter) {
  CsvRecord record{.text = text, .size = text.size()};
  size_t field_start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (next == delimiter) {
      ++record.fields;
      field_start = at + 1;
    } else if (next == '\n' || next == '\r') {
      record.text = text.substr(0, at);
      record.size = at + (text.substr(at, 2) == "\r\n" ? 2 : 1);
      if (record.end == CsvRecord::End::kTextEnd) record.end = CsvRecord::End::kLineEnd;
      break;
    } else if (next == '"' && at == field_start) {
      at = ClosingQuote(text, at);
      if (at == kNone) {
        record.end = CsvRecord::End::kOpenQuote;
        break;
      }
      const size_t lines = std::count(&text[field_start], &text[at], '\n');
      record.lines += lines;
      const char after = at + 1 < text.size() ? text[at + 1] : '\n';
      if (lines > 0 && after != delimiter && !absl::ascii_isspace(after)) {
        record.end = CsvRecord::End::kStrayQuote;
      }
    }
  }
  return record;
}

size_t WholeCsvRecords(std::string_view text, char delimiter) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // A line feed may follow it.
  if (text.find('"') == kNone) return text.find_last_of("\r\n") + 1;
  size_t size = 0;
  while (true) {
    const CsvRecord record = FirstCsvRecord(text.substr(size), delimiter);
    if (record.end == CsvRecord::End::kStrayQuote) return size + record.size;
    if (record.end != CsvRecord::End::kLineEnd) return size;
    size += record.size;
  }
}

std::vector<std::string> CsvFields(std::string_view record, char delimiter) {
  arrow::csv::BlockParser parser({.delimiter = delimiter, .newlines_in_values = true});
  std::vector<std::string> fields;
  uint32_t parsed = 0;
  if (!parser.ParseFinal(record, &parsed).ok() || parser.num_rows() == 0) return fields;
  std::ignore = parser.VisitLastRow([&](const uint8_t* data, uint32_t size, bool) {
    fields.emplace_back(reinterpret_cast<const char*>(data), size);
    return arrow::Status::OK();
  });
  return fields;
}

bool QuotesAllWords(std::string_view text, char delimiter) {
  constexpr std::string_view kBareWords[] = {"NA", "NaN", "Inf", "TRUE", "FALSE"};
  const char ends[] = {delimiter, '\r', '\n', '\0'};
  for (size_t start = 0; start < text.size();) {
    const size_t end =
        text.find_first_of(ends, text[start] == '"' ? ClosingQuote(text, start) : start);
    if (end == kNone) break;
    const std::string_view field = text.substr(start, end - start);
    if (absl::ascii_isalpha(text[start]) && std::ranges::count(kBareWords, field) == 0)
      return false;
    start = end + 1;
  }
  return true;
}

std::optional<CsvHeader> FindCsvHeader(
    std::string_view text, bool is_whole_file, std::string_view delimiters,
    std::optional<uint64_t> line,
    const std::function<absl::Status(absl::Span<const std::string>)>& check_names) {
  std::optional<CsvHeader> best;
  std::tuple<bool, size_t> best_score;
  for (const char delimiter : delimiters) {
    const std::vector<SampleRow> sample = Sample(text, is_whole_file, delimiter, line.value_or(1));
    absl::Span<const SampleRow> rows = sample;
    if (rows.empty()) continue;
    if (!line) {
      while (LooksLikeTitle(rows) && rows.size() > 1) rows.remove_prefix(1);
    }
    bool is_accepted = check_names(rows.front().names).ok();
    // A title can have any shape, so the names that the query asks for have the last word. A
    // mistyped name must not pick a row of data, though.
    const bool may_look_further = !line && !is_accepted;
    for (size_t i = 0; may_look_further && i < sample.size() && !is_accepted; ++i) {
      const bool is_above = &sample[i] < rows.data();
      if (!is_above && (sample[i].filled <= rows.front().filled || HasNumber(sample[i]))) continue;
      is_accepted = check_names(sample[i].names).ok();
      if (is_accepted) rows = absl::MakeSpan(sample).subspan(i);
    }
    const SampleRow& header = rows.front();
    const size_t fields = header.record.fields;
    const std::tuple score(is_accepted, fields > 1 ? CountOfWidth(rows, fields) * 2 + fields : 0);
    if (best && score <= best_score) continue;
    best_score = score;
    best = CsvHeader{.delimiter = delimiter,
                     .text = std::string(header.record.text),
                     .names = header.names,
                     .end = header.end,
                     .is_accepted = is_accepted,
                     .has_rows = rows.size() > 1,
                     .is_too_wide = fields > kMaxCsvColumns,
                     .has_open_quote = header.record.end == CsvRecord::End::kOpenQuote};
  }
  return best;
}

}  // namespace tickset::io
