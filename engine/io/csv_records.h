// Where CSV records end, and which of them is the header. Arrow parses their fields.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"

namespace tickset::io {

struct CsvRecord {
  enum class End {
    kLineEnd,
    kTextEnd,
    kOpenQuote,   // The text ends within quotes.
    kStrayQuote,  // A quote that was opened on an earlier line closes in the middle of a field.
  };

  std::string_view text;  // Without its line end.
  size_t size = 0;        // With it.
  size_t fields = 1;
  size_t lines = 1;
  End end = End::kTextEnd;
};

CsvRecord FirstCsvRecord(std::string_view text, char delimiter);

// The size of the records at the start of `text` that more text could not change.
size_t WholeCsvRecords(std::string_view text, char delimiter);

// The fields of one record, with their quotes removed and their spaces kept.
std::vector<std::string> CsvFields(std::string_view record, char delimiter);

// Whether no field of the whole lines in `text` is a word without quotes, other than those that R
// writes bare, such as NA and TRUE.
bool QuotesAllWords(std::string_view text, char delimiter);

inline constexpr size_t kMaxCsvColumns = 16384;

struct CsvHeader {
  char delimiter = ',';
  std::string text;
  std::vector<std::string> names;
  size_t end = 0;  // Where the rows begin.
  bool is_accepted = false;
  bool has_rows = false;
  bool is_too_wide = false;  // Its names are then left unread.
  bool has_open_quote = false;
};

// The likeliest header among the first records of `text`, passing over titles and blank rows.
// Delimiters come in order of preference. With `line`, only that line can be the header.
std::optional<CsvHeader> FindCsvHeader(
    std::string_view text, bool is_whole_file, std::string_view delimiters,
    std::optional<uint64_t> line,
    const std::function<absl::Status(absl::Span<const std::string>)>& check_names);

}  // namespace tickset::io
