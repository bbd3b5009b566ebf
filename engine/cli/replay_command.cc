// The options of `replay` and `profile`.

#include <memory>

#include "CLI/CLI.hpp"

#include "tickset/engine/cli/command.h"
#include "tickset/engine/cli/replay.h"

namespace tickset::cli {
namespace {

constexpr char kReplayExample[] =
    R"(Example: the open orders and their volume on each side of a book.

  tickset replay examples/orders.csv --id id --op action --tick time \
      --by side --agg 'orders=count()' --agg 'volume=sum(quantity)'

Add --emit changes to see what each tick did to that table.
Exit status: 0, 1 for bad data, 2 for a wrong call, 130 after Ctrl-C.)";

constexpr char kProfileExample[] =
    R"(Example: where the time and memory of a replay go, as a summary and a page.

  tickset profile examples/orders.csv --id id --op action --tick time \
      --by side --agg 'volume=sum(quantity)' --html profile.html)";

// Adds options under one heading of the help.
class Group {
 public:
  Group(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  template <typename T>
  CLI::Option* Value(const char* name, const char* shape, T& value, const char* help) {
    return app_.add_option(name, value, help)
        ->option_text(shape)
        ->group(heading_)
        ->allow_extra_args(false);
  }
  template <typename T>
  CLI::Option* Count(const char* name, T& value, int least, const char* help) {
    return Value(name, "N", value, help)->check([least](const std::string& text) {
      const bool is_whole = !text.empty() && text.size() < 19 &&
                            text.find_first_not_of("0123456789") == std::string::npos;
      return is_whole && std::stoll(text) >= least
                 ? ""
                 : "needs a whole number, at least " + std::to_string(least);
    });
  }
  void Flag(const char* name, bool& value, const char* help) {
    app_.add_flag(name, value, help)->group(heading_);
  }

 private:
  CLI::App& app_;
  std::string heading_;
};

void AddQueryOptions(CLI::App& app, ReplayFlags& flags) {
  Group query(app, "Query");
  ViewText& view = flags.view;
  query.Value("--by", "COL,...", view.by, "Group by these columns");
  query.Value("--agg", "[NAME=]EXPR", view.aggregates, "An aggregate, such as sum(x); repeatable");
  query.Value("--with", "NAME=EXPR", view.with, "A computed column; repeatable");
  query.Value("--where", "EXPR", view.where, "Keep only these rows");
  query.Value("--having", "EXPR", view.having, "Keep only these groups");
  query.Flag("--keep-empty-groups", view.keep_empty_groups,
             "Keep a group after its last row leaves");

  Group rows(app, "Live rows");
  rows.Value("--id", "COL,...", flags.source.id, "A line replaces the row with its id");
  rows.Value("--op", "COL", flags.op, "Says whether a line inserts, updates or deletes");
  rows.Value("--op-names", "WORD:OP,...", flags.op_names,
             "More words for insert, update or delete");
  rows.Flag("--strict", flags.strict, "Fail on a delete that matches no live row");
  rows.Value("--last", "N|SPAN", flags.source.last, "Keep the last N rows, or a span such as 5m");
  rows.Value("--time", "COL", flags.source.time, "The column that a span is measured in");

  Group ticks(app, "Ticks");
  auto* by_column =
      ticks.Value("--tick", "COL", flags.tick, "End a tick where this column changes");
  ticks.Count("--tick-rows", flags.tick_rows, 1, "End a tick after N lines (default 10000)")
      ->excludes(by_column);
  ticks.Count("--tick-ms", flags.tick_ms, 1,
              "On a pipe, end a tick after N ms (default 100); with --tick, after N ms of silence");
  ticks.Count("--threads", flags.threads, 1, "Share the grouping of large ticks between N threads");
}

void AddFileOptions(CLI::App& app, ReplayFlags& flags) {
  app.add_option("FILE", flags.files, "Logs to read in order; - is standard input")->required();
  Group input(app, "Input");
  input.Value("--input-format", "FORMAT", flags.input_format,
              "csv, tsv, jsonl, debezium, parquet or arrow (default: by extension)");
  input.Value("--types", "COL:TYPE,...", flags.types,
              "Types, by DuckDB's names, in place of guesses");
  input.Value("--encoding", "NAME", flags.encoding,
              "Such as UTF-16 or windows-1252 (default UTF-8)");
  input.Value("--delimiter", "CHAR", flags.delimiter, "Of CSV fields (default: found)");
  input.Count("--header-line", flags.header_line, 1,
              "The line with CSV's column names (default: found)");
  input.Value("--null", "TEXT", flags.nulls, "An unquoted CSV field that means null; repeatable");
  input.Value("--decimal-mark", ".|,", flags.decimal_mark, "Settles numbers such as 1,234");
  input.Value("--date-format", "FORMAT", flags.date_format, "Settles dates, as in %d/%m/%Y");
  input.Value("--table", "NAME", flags.table, "The table to read from a Debezium feed");
  input
      .Value("--decimals", "base64|digits", flags.decimals,
             "Settles Debezium decimals such as \"1200\"")
      ->check(CLI::IsMember({"base64", "digits"}));

  Group output(app, "Output");
  output.Value("--emit", "WHAT", flags.emit, "final (default), changes or snapshot");
  output.Value("-o,--output", "FILE", flags.output, "Write here, in the format of the extension");
  output.Value("--output-format", "FORMAT", flags.output_format,
               "table, csv, tsv, jsonl, parquet or arrow");
  output.Value("--sort", "COL[:desc],...", flags.sort, "Order the result (default: by key)");
  output.Count("--limit", flags.limit, 0, "Write only the first N rows");
  output.Flag("--watch", flags.watch, "Show the result live in the terminal");

  Group checks(app, "Checks");
  checks.Flag("--verify", flags.verify, "Compare the result with a plain recompute");
  checks
      .Value("--memory-limit", "SIZE", flags.memory_limit,
             "Fail once the tables hold more, such as 500MB or 2GiB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true));
  checks.Value("--slow-tick-ms", "MS", flags.slow_tick_ms, "Log each tick that takes longer");
  checks.Flag("-v,--verbose", flags.verbose, "Log the column types and every tick");
}

void AddProfileOptions(CLI::App& app, ReplayFlags& flags) {
  Group profile(app, "Profile");
  profile.Count("--load-ticks", flags.load_ticks, 0,
                "Report the first N ticks apart, as the initial load (default 1)");
  profile.Value("--json", "FILE", flags.json, "Write every figure as JSON");
  profile.Value("--html", "FILE", flags.html, "Write one self-contained page of charts");
  profile.Value("--trace", "FILE", flags.trace, "Write a Chrome trace, which Perfetto opens");
}

void AddCommand(CLI::App& command, bool is_profile, Action& action) {
  const auto flags = std::make_shared<ReplayFlags>();
  flags->profile = is_profile;
  if (is_profile) AddProfileOptions(command, *flags);
  AddQueryOptions(command, *flags);
  AddFileOptions(command, *flags);
  command.footer(is_profile ? kProfileExample : kReplayExample);
  command.callback([flags, &action] { action = [flags] { return Replay(*flags); }; });
}

}  // namespace

void AddReplayCommands(CLI::App& app, Action& action) {
  AddCommand(*app.add_subcommand("replay", "Replay a log of changes through a group-by"), false,
             action);
  AddCommand(*app.add_subcommand("profile", "Replay a log, and report where time and memory go"),
             true, action);
}

}  // namespace tickset::cli
