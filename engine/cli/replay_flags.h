#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tickset/engine/query/plan.h"

namespace tickset::cli {

// The command line of `replay` or `profile`, as it was typed. What was not given is empty.
struct ReplayFlags {
  std::vector<std::string> files;
  SourceText source;
  ViewText view;

  std::string op;
  std::vector<std::string> op_names;
  bool strict = false;

  std::string input_format;
  std::vector<std::string> types;
  std::string encoding;
  std::string delimiter;
  std::optional<uint64_t> header_line;
  std::vector<std::string> nulls;
  std::string decimal_mark;
  std::string date_format;
  std::string table;
  std::string decimals;

  std::string tick;
  std::optional<uint64_t> tick_rows;
  std::optional<uint32_t> tick_ms;

  std::string emit = "final";
  std::string output;
  std::string output_format;
  std::vector<std::string> sort;
  std::optional<uint64_t> limit;
  bool watch = false;

  uint64_t threads = 1;
  std::optional<uint64_t> memory_limit;
  bool verify = false;
  bool verbose = false;
  std::optional<double> slow_tick_ms;

  bool profile = false;
  uint64_t load_ticks = 1;
  std::string json;
  std::string html;
  std::string trace;
};

}  // namespace tickset::cli
