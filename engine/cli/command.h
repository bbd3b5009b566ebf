// The commands of the tickset program.
#pragma once

#include <functional>

#include "absl/status/status.h"

namespace CLI {
class App;
}

namespace tickset::cli {

// What the chosen command does. A failure exits with 1, or with 2 if it is an io::WrongCall.
using Action = std::function<absl::Status()>;

// Each adds subcommands to `app`. The one that is chosen sets `action` when it has been parsed.
void AddReplayCommands(CLI::App& app, Action& action);
void AddGenCommand(CLI::App& app, Action& action);
void AddBitmapCommand(CLI::App& app, Action& action);

}  // namespace tickset::cli
