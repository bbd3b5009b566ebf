#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tickset/aggregation/column/data_type.h"
#include "tickset/engine/io/format.h"

namespace tickset::io {

// How a log spells its values. What is left unset is worked out from the cells.
struct Spelling {
  std::optional<char> decimal_mark;
  std::string date_format;  // As for strptime.
};

struct OpName {
  std::string name;
  std::string meaning;  // Any of the built-in names.
};

struct LogOptions {
  std::vector<std::string> paths;  // Read in order. "-" is standard input.
  std::optional<Format> format;    // Or else by each file's extension, or its first bytes.
  std::string encoding;

  std::string op_column;
  std::vector<OpName> op_names;
  std::string tick_column;
  Schema types;  // Of columns whose type is not to be guessed.
  Spelling spelling;

  // For CSV.
  std::optional<char> delimiter;
  std::optional<uint64_t> header_line;
  std::vector<std::string> nulls;

  // For Debezium: the one table to read, as TABLE, SCHEMA.TABLE or DB.SCHEMA.TABLE.
  std::string table;
  std::string decimals;  // How events with no schema spell them: base64, digits, or empty.
};

}  // namespace tickset::io
