#include "tickset/engine/cli/replay_settings.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

using io::Format;
using io::WrongCall;

constexpr std::chrono::milliseconds kDefaultTickTime(100);

absl::StatusOr<std::vector<TaggedName>> ParseItems(const char* option,
                                                   const std::vector<std::string>& lists) {
  std::vector<TaggedName> items;
  for (const std::string& list : lists) {
    const absl::StatusOr<std::vector<TaggedName>> more = ParseTaggedNames(list);
    if (!more.ok()) return io::At(option, more.status());
    items.insert(items.end(), more->begin(), more->end());
  }
  return items;
}

absl::StatusOr<std::string> ParseOneName(const char* option, const std::string& text) {
  if (text.empty()) return text;
  TICKSET_ASSIGN_OR_RETURN(const std::vector<std::string> names, ParseNameList(text));
  if (names.size() != 1) return WrongCall(absl::StrCat(option, " takes one column"));
  return names.front();
}

absl::Status ParseSpelling(const ReplayFlags& flags, io::LogOptions& log) {
  if (flags.delimiter == "\\t" || flags.delimiter == "tab") {
    log.delimiter = '\t';
  } else if (flags.delimiter.size() == 1 && flags.delimiter.find_first_of("\"\r\n") != 0) {
    log.delimiter = flags.delimiter.front();
  } else if (!flags.delimiter.empty()) {
    return WrongCall("--delimiter takes one character, or the word tab");
  }
  if (flags.decimal_mark == "." || flags.decimal_mark == ",") {
    log.spelling.decimal_mark = flags.decimal_mark.front();
  } else if (!flags.decimal_mark.empty()) {
    return WrongCall("--decimal-mark takes a point or a comma");
  }
  log.spelling.date_format = flags.date_format;
  return absl::OkStatus();
}

absl::StatusOr<io::LogOptions> ParseLogOptions(const ReplayFlags& flags) {
  io::LogOptions log{.paths = flags.files,
                     .encoding = flags.encoding,
                     .header_line = flags.header_line,
                     .nulls = flags.nulls,
                     .table = flags.table,
                     .decimals = flags.decimals};
  if (!flags.input_format.empty()) {
    TICKSET_ASSIGN_OR_RETURN(log.format, io::ParseFormat(flags.input_format));
  }
  TICKSET_ASSIGN_OR_RETURN(log.op_column, ParseOneName("--op", flags.op));
  TICKSET_ASSIGN_OR_RETURN(log.tick_column, ParseOneName("--tick", flags.tick));
  TICKSET_ASSIGN_OR_RETURN(const auto op_names, ParseItems("--op-names", flags.op_names));
  for (const auto& [name, meaning] : op_names) log.op_names.push_back({name, meaning});
  TICKSET_ASSIGN_OR_RETURN(const auto types, ParseItems("--types", flags.types));
  for (const auto& [name, type_name] : types) {
    const absl::StatusOr<DataType> type = ParseType(type_name);
    if (!type.ok()) return io::At(absl::StrCat("--types ", name), type.status());
    log.types.push_back({name, *type});
  }
  TICKSET_RETURN_IF_ERROR(ParseSpelling(flags, log));
  return log;
}

absl::Status CheckCombinations(const ReplaySettings& settings) {
  const ReplayFlags& flags = settings.flags;
  const bool is_debezium = settings.log.format == Format::kDebezium;
  const std::pair<bool, const char*> faults[] = {
      {is_debezium && flags.source.id.empty(), "--input-format debezium needs --id"},
      {is_debezium && !flags.op.empty(), "Debezium events carry their own op; leave out --op"},
      {!is_debezium && !flags.table.empty(), "--table needs --input-format debezium"},
      {!is_debezium && !flags.decimals.empty(), "--decimals needs --input-format debezium"},
      {flags.op.empty() && !flags.op_names.empty(), "--op-names needs --op"},
      {std::ranges::count(flags.files, "-") > 1, "standard input can be read only once"},
      {settings.emit == Emit::kSnapshot && (flags.output.empty() || flags.output == "-"),
       "--emit snapshot needs -o FILE"},
      {settings.emit == Emit::kChanges && !flags.watch && (!flags.sort.empty() || flags.limit),
       "--sort and --limit do not apply to --emit changes"},
      {flags.profile && flags.watch, "--watch would distort a profile; use it with replay"},
      {flags.threads > 256, "--threads can be at most 256"},
      {flags.slow_tick_ms && !(*flags.slow_tick_ms >= 0), "--slow-tick-ms cannot be negative"},
      {io::WithoutCompressionSuffix(flags.output) != flags.output,
       "output is not compressed; pipe it through gzip or zstd"},
  };
  for (const auto& [is_at_fault, message] : faults) {
    if (is_at_fault) return WrongCall(message);
  }
  for (const std::string& output : {flags.output, flags.json, flags.html, flags.trace}) {
    for (const std::string& input : flags.files) {
      std::error_code missing;
      if (std::filesystem::is_regular_file(output, missing) &&
          std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, missing)) {
        return WrongCall(absl::StrCat(output, " is an input, and writing to it would destroy it"));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ReplaySettings> ReplaySettings::From(const ReplayFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(io::LogOptions log, ParseLogOptions(flags));
  SourceText source = flags.source;
  source.has_ops = !flags.op.empty() || log.format == Format::kDebezium;
  TICKSET_ASSIGN_OR_RETURN(Query query, Query::Parse(source, flags.view));
  ReplaySettings settings{.flags = flags, .query = std::move(query), .log = std::move(log)};

  if (flags.tick_rows) settings.ticks.max_lines = *flags.tick_rows;
  if (flags.tick_ms) {
    settings.ticks.time = std::chrono::milliseconds(*flags.tick_ms);
  } else if (flags.tick.empty() && !flags.tick_rows) {
    settings.ticks.time = kDefaultTickTime;
  }

  TICKSET_ASSIGN_OR_RETURN(const size_t emit,
                           MatchName({"final", "changes", "snapshot"}, flags.emit, "--emit mode"));
  settings.emit = static_cast<Emit>(emit);
  settings.output_format = io::FormatOfPath(flags.output);
  if (!flags.output_format.empty()) {
    TICKSET_ASSIGN_OR_RETURN(settings.output_format, io::ParseFormat(flags.output_format));
  }
  TICKSET_ASSIGN_OR_RETURN(settings.sort, ParseItems("--sort", flags.sort));
  for (auto& [name, direction] : settings.sort) {
    absl::AsciiStrToLower(&direction);
    if (!direction.empty() && direction != "asc" && direction != "desc") {
      return WrongCall(absl::StrCat("--sort: ", io::Quoted(direction), " is neither asc nor desc"));
    }
  }
  TICKSET_RETURN_IF_ERROR(CheckCombinations(settings));
  return settings;
}

}  // namespace tickset::cli
