#include <csignal>
#include <iostream>

#include "CLI/CLI.hpp"
#include "absl/strings/strip.h"

#include "tickset/engine/cli/command.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

constexpr int kBadData = 1;
constexpr int kWrongCall = 2;
constexpr int kInterrupted = 128 + SIGINT;

int Fail(std::string_view message, int exit_status) {
  std::cerr << "tickset: " << io::Printable(message) << '\n';
  return exit_status;
}

int Main(int argc, char** argv) {
  CLI::App app("An incremental GROUP BY over logs of inserts, updates and deletes.", "tickset");
  app.set_version_flag("--version", "tickset " TICKSET_VERSION);
  app.footer("`tickset COMMAND --help` gives the options of a command, and an example.");
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(0, 1);
  Action action;
  AddReplayCommands(app, action);
  AddGenCommand(app, action);
  AddBitmapCommand(app, action);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return Fail(absl::StrCat(absl::StripPrefix(error.what(), "tickset: "), " (see --help)"),
                kWrongCall);
  }
  if (!action) {
    std::cerr << app.help();
    return kWrongCall;
  }

  std::signal(SIGPIPE, SIG_IGN);
  const absl::Status status = action();
  // Cancelled means that whoever read the output has all that they wanted.
  if (status.ok() || absl::IsCancelled(status)) return 0;
  if (absl::IsAborted(status)) return Fail(status.message(), kInterrupted);
  return Fail(status.message(), io::IsWrongCall(status) ? kWrongCall : kBadData);
}

}  // namespace
}  // namespace tickset::cli

int main(int argc, char** argv) {
  try {
    return tickset::cli::Main(argc, argv);
  } catch (const std::bad_alloc&) {
    return tickset::cli::Fail("out of memory", tickset::cli::kBadData);
  }
}
