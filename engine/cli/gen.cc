// `tickset gen`: writes a benchmark workload as a log.
#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/bench/workloads/catalog.h"
#include "tickset/bench/workloads/generator.h"
#include "tickset/engine/cli/command.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/table_writer.h"

namespace tickset::cli {
namespace {

struct GenOptions {
  std::string workload;
  uint64_t seed = 1;
  bench::Sizing sizing;
  std::string path;
};

Schema LogSchema(const Schema& table) {
  Schema log = {{"tick", TypeId::kInt64}, {"op", TypeId::kString}};
  log.insert(log.end(), table.begin(), table.end());
  return log;
}

absl::Status WriteLines(const bench::TickLines& lines, io::TableWriter& writer) {
  constexpr std::array<std::string_view, 3> kOpByChange = {"insert", "update", "delete"};
  const std::vector<uint64_t> ticks(lines.changes.size(), lines.tick);
  std::vector<std::string_view> ops(lines.changes.size());
  for (size_t i = 0; i < ops.size(); ++i) ops[i] = kOpByChange[static_cast<int>(lines.changes[i])];
  Batch::SharedColumns columns = {std::make_shared<ArrayColumn>(TypeId::kInt64, ticks),
                                  std::make_shared<ArrayColumn>(TypeId::kString, ops)};
  for (const ColumnSource* borrowed : lines.cells.columns()) {
    columns.emplace_back(borrowed, [](const ColumnSource*) {});
  }
  TICKSET_ASSIGN_OR_RETURN(const Batch log, Batch::FromColumns(LogSchema(lines.cells.schema()),
                                                               std::move(columns), ops.size()));
  return writer.Write(log);
}

std::string ShellWord(std::string_view word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("./_-", c);
  };
  if (std::ranges::all_of(word, is_plain)) return std::string(word);
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

std::string ReplayCommand(const bench::Generator& generator, const std::string& path) {
  const bool appends = generator.workload().traffic == bench::Traffic::kAppend;
  std::string command = absl::StrCat("tickset replay ", path.starts_with('-') ? "./" : "",
                                     ShellWord(path), appends ? "" : " --id id --op op",
                                     " --tick tick --by ", absl::StrJoin(generator.keys(), ","));
  for (const AggregateSpec& aggregate : generator.workload().aggregates) {
    absl::StrAppend(&command, " --agg '", aggregate.name, "=", aggregate.function, "(",
                    absl::StrJoin(aggregate.columns, ", "));
    for (const double parameter : aggregate.parameters) absl::StrAppend(&command, ", ", parameter);
    command += ")'";
  }
  return command;
}

absl::Status Gen(const GenOptions& options) {
  TICKSET_ASSIGN_OR_RETURN(auto workload, io::WrongCall(bench::FindWorkload(options.workload)));
  TICKSET_ASSIGN_OR_RETURN(workload, io::WrongCall(bench::Resize(workload, options.sizing)));
  const std::optional<io::Format> format = io::FormatOfPath(options.path);
  if (!format) {
    return io::WrongCall("-o needs a name that ends in .csv, .tsv, .jsonl, .parquet or .arrow");
  }
  TICKSET_ASSIGN_OR_RETURN(const auto file, io::OutputFile::Open(options.path));
  bench::Generator generator(std::move(workload), options.seed);
  TICKSET_ASSIGN_OR_RETURN(const auto writer,
                           io::TableWriter::Make(*format, LogSchema(generator.schema()), *file));
  while (const std::optional<bench::TickLines> lines = generator.Next()) {
    TICKSET_RETURN_IF_ERROR(WriteLines(*lines, *writer));
  }
  TICKSET_RETURN_IF_ERROR(writer->Finish());
  TICKSET_RETURN_IF_ERROR(file->Commit());
  return io::OutputFile::WriteWhole("-",
                                    io::Printable(ReplayCommand(generator, options.path)) + "\n");
}

}  // namespace

void AddGenCommand(CLI::App& app, Action& action) {
  const auto options = std::make_shared<GenOptions>();
  // CLI11 would read -1 as the largest unsigned number.
  const CLI::Range is_count(int64_t{0}, std::numeric_limits<int64_t>::max(), "");
  CLI::App& gen = *app.add_subcommand(
      "gen", "Write a benchmark workload as a log, and print the command that replays it.");
  gen.add_option("WORKLOAD", options->workload, "One of " + bench::StandardNames())->required();
  gen.add_option("-o,--output", options->path, "A .csv, .tsv, .jsonl, .parquet or .arrow file")
      ->type_name("FILE")
      ->required();
  gen.add_option("--seed", options->seed, "The same seed gives the same log (default: 1)")
      ->type_name("N")
      ->check(is_count);
  gen.add_option("--scale", options->sizing.scale,
                 "Multiply the rows, the groups and the size of a tick (default: 1)")
      ->type_name("X");
  gen.add_option("--max-rows", options->sizing.max_rows,
                 "Shrink the initial load to this and the groups in proportion, but not the ticks")
      ->type_name("N")
      ->check(is_count);
  gen.add_option("--ticks", options->sizing.ticks, "Ticks after the load, which is tick 0")
      ->type_name("N")
      ->check(is_count);
  gen.footer("Example:\n  tickset gen book --scale 0.1 -o book.parquet");
  gen.callback([options, &action] { action = [options] { return Gen(*options); }; });
}

}  // namespace tickset::cli
