#pragma once

#include "absl/status/statusor.h"

#include "tickset/engine/cli/replay_flags.h"
#include "tickset/engine/io/log_options.h"
#include "tickset/engine/io/tick_cutter.h"
#include "tickset/engine/query/names.h"

namespace tickset::cli {

enum class Emit { kFinal, kChanges, kSnapshot };

// What the flags mean, once they have been checked against each other.
struct ReplaySettings {
  // Every failure is the caller's.
  static absl::StatusOr<ReplaySettings> From(const ReplayFlags& flags);

  const ReplayFlags& flags;
  Query query;
  io::LogOptions log;
  io::TickRule ticks;
  Emit emit = Emit::kFinal;
  std::optional<io::Format> output_format;  // Or else a table on a terminal, and CSV elsewhere.
  std::vector<TaggedName> sort;
};

}  // namespace tickset::cli
