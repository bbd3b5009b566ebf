#include "tickset/engine/cli/replay.h"

#include <unistd.h>

#include <csignal>

#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/planning.h"
#include "tickset/engine/cli/profile_report.h"
#include "tickset/engine/cli/profiler.h"
#include "tickset/engine/cli/sink.h"
#include "tickset/engine/cli/units.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

using Event = io::TickCutter::Event;

std::atomic<bool> stop_requested = false;

// The first signal ends the replay after a whole tick, and a second ends the process.
void CatchSignals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

std::shared_ptr<spdlog::logger> MakeLogger(bool is_verbose) {
  auto logger = std::make_shared<spdlog::logger>("tickset",
                                                 std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_pattern(is_verbose ? "%T.%e %l: %v" : "tickset: %v");
  logger->set_level(is_verbose ? spdlog::level::debug : spdlog::level::info);
  return logger;
}

// One go through the log, with one set of column types.
class Pass {
 public:
  Pass(const ReplaySettings& settings, io::LogReader& reader,
       std::shared_ptr<spdlog::logger> logger)
      : settings_(settings), flags_(settings.flags), reader_(reader), logger_(std::move(logger)) {}

  absl::Status Prepare() {
    PlanOptions options = {.verify = flags_.verify,
                           .logger = flags_.verbose ? logger_ : nullptr,
                           .executor = Executor::Threads(flags_.threads)};
    if (flags_.memory_limit) {
      options.memory_limit = std::make_shared<MemoryLimit>(*flags_.memory_limit);
    }
    TICKSET_ASSIGN_OR_RETURN(plan_, PlanFor(settings_.query, reader_, options));
    for (const Field& field : reader_.schema()) {
      Log(spdlog::level::debug, "column ", io::Quoted(field.name), " is ", field.type.ToString());
    }
    TICKSET_RETURN_IF_ERROR(MakeSinks());
    if (flags_.profile || flags_.slow_tick_ms) {
      TICKSET_ASSIGN_OR_RETURN(profiler_, Profiler::Make(flags_, *plan_, logger_));
    }
    return absl::OkStatus();
  }

  // False if the types have changed, and all must be done again.
  absl::StatusOr<bool> Run() {
    io::TickCutter cutter(reader_, settings_.ticks);
    while (true) {
      const absl::StatusOr<Event> event = cutter.Next();
      // Ctrl-C also ends whoever feeds a pipe, so what came since may be cut off anywhere.
      const bool has_sound_tick = event.ok() && *event == Event::kTick && reader_.can_reread();
      if (stop_requested && !has_sound_tick) {
        if (cutter.CutShort()) TICKSET_RETURN_IF_ERROR(Apply(cutter.tick()));
        return true;
      }
      if (!event.ok()) return event.status();
      if (*event == Event::kEnd || *event == Event::kNewSchema) return *event == Event::kEnd;
      if (*event == Event::kTick) {
        TICKSET_RETURN_IF_ERROR(Apply(cutter.tick()));
        if (stop_requested) return true;
      } else {
        // So that a tick too large for the limit is refused before all of it has been read.
        if (flags_.memory_limit) TICKSET_RETURN_IF_ERROR(Stage(cutter.tick()));
        for (const auto& sink : sinks_) TICKSET_RETURN_IF_ERROR(sink->OnIdle());
      }
    }
  }

  absl::Status Finish() {
    // A pipe has no end to wait for, but what comes of part of a file could be taken for all of it.
    if (stop_requested && reader_.can_reread() && !flags_.output.empty()) {
      return absl::AbortedError(
          absl::StrCat("interrupted before ", flags_.output, " was finished"));
    }
    Lap(Profiler::kRead);
    TICKSET_RETURN_IF_ERROR(plan_->Verify(/*now=*/true));
    if (flags_.verify) Lap(Profiler::kVerify);
    for (const auto& sink : sinks_) TICKSET_RETURN_IF_ERROR(sink->Finish());
    Lap(Profiler::kWrite);
    if (flags_.profile) {
      TICKSET_ASSIGN_OR_RETURN(const Profile profile, profiler_->Finish());
      TICKSET_RETURN_IF_ERROR(WriteReports(profile, flags_));
    }
    Summarise();
    return stop_requested ? absl::AbortedError("interrupted; the result is that of those ticks")
                          : absl::OkStatus();
  }

 private:
  absl::Status MakeSinks() {
    const auto add = [&](MadeSink sink) {
      if (sink.ok()) sinks_.push_back(std::move(*sink));
      return sink.status();
    };
    // Those that draw come first, so that they have cleared the screen when the result is written.
    const bool streams_to_screen =
        settings_.emit == Emit::kChanges && flags_.output.empty() && isatty(STDOUT_FILENO) != 0;
    if (flags_.watch) {
      TICKSET_RETURN_IF_ERROR(add(MakeWatchSink(settings_, *plan_)));
    } else if (isatty(STDERR_FILENO) != 0 && !streams_to_screen && !flags_.verbose &&
               !flags_.slow_tick_ms) {
      sinks_.push_back(MakeProgressSink());
    }
    if (flags_.profile && flags_.output.empty()) return absl::OkStatus();
    return add(settings_.emit == Emit::kChanges
                   ? MakeChangesSink(settings_, *plan_, reader_.tick_type())
                   : MakeResultSink(settings_, *plan_));
  }

  absl::Status Stage(const io::LogTick& tick) {
    while (staged_parts_ < tick.parts.size()) {
      const auto& [chunk, offset, size] = tick.parts[staged_parts_++];
      const absl::Status status = plan_->Stage(chunk->Slice(offset, size));
      if (!status.ok()) return io::At(tick.Place(), status);
    }
    return absl::OkStatus();
  }

  absl::Status Apply(const io::LogTick& tick) {
    Lap(Profiler::kRead);
    TICKSET_RETURN_IF_ERROR(Stage(tick));
    staged_parts_ = 0;
    absl::Status status = plan_->Tick();
    if (!status.ok()) return io::At(tick.Place(), status);
    if (profiler_) TICKSET_RETURN_IF_ERROR(profiler_->OnTick(tick));

    ticks_ = tick.number;
    lines_ += tick.size;
    const SourceCounters& counters = plan_->source().counters();
    if (counters.unmatched_deletes > 0 && unmatched_deletes_ == 0) {
      first_unmatched_ = tick.Place(*counters.first_unmatched_line);
      if (flags_.strict) return io::BadData(first_unmatched_, ": the delete matches no live row");
    }
    unmatched_deletes_ += counters.unmatched_deletes;
    if (flags_.verify) {
      if (status = plan_->Verify(); !status.ok()) return io::At(tick.Place(), status);
      Lap(Profiler::kVerify);
    }
    for (const auto& sink : sinks_) TICKSET_RETURN_IF_ERROR(sink->OnTick(tick));
    Lap(Profiler::kWrite);
    return absl::OkStatus();
  }

  void Lap(std::string_view phase) {
    if (profiler_) profiler_->Lap(phase);
  }

  void Summarise() {
    for (const io::GuessedColumn& column : reader_.columns()) {
      const auto& witness = column.guess.witness();
      if (column.use.is_read && !column.use.is_key && column.guess.type().id == TypeId::kString &&
          witness && witness->follows_values) {
        Log(spdlog::level::warn, io::Printable(witness->place), ": column ",
            io::Quoted(column.name), " is compared as text, because of ",
            io::Quoted(witness->text));
      }
    }
    std::string summary = absl::StrCat(
        FormatCount(lines_, "line"), " in ", FormatCount(ticks_, "tick"), ", ",
        FormatCount(plan_->result().rows().size(), "group"), flags_.verify ? ", verified" : "");
    if (unmatched_deletes_ > 0) {
      absl::StrAppend(&summary, "; ", FormatCount(unmatched_deletes_, "unmatched delete"),
                      " (first at ", io::Printable(first_unmatched_), ")");
    }
    Log(spdlog::level::info, summary);
  }

  template <typename... Parts>
  void Log(spdlog::level::level_enum level, const Parts&... parts) {
    logger_->log(level, spdlog::string_view_t(absl::StrCat(parts...)));
  }

  const ReplaySettings& settings_;
  const ReplayFlags& flags_;
  io::LogReader& reader_;
  std::shared_ptr<spdlog::logger> logger_;
  std::unique_ptr<Plan> plan_;
  std::vector<std::unique_ptr<Sink>> sinks_;
  std::unique_ptr<Profiler> profiler_;
  size_t staged_parts_ = 0;  // Of the tick that is being read.
  uint64_t lines_ = 0;
  uint64_t ticks_ = 0;
  uint64_t unmatched_deletes_ = 0;
  std::string first_unmatched_;
};

}  // namespace

absl::Status Replay(const ReplayFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(const ReplaySettings settings,
                           io::WrongCall(ReplaySettings::From(flags)));
  const std::shared_ptr<spdlog::logger> logger = MakeLogger(flags.verbose);
  CatchSignals();
  TICKSET_ASSIGN_OR_RETURN(const std::unique_ptr<io::LogReader> reader,
                           io::LogReader::Open(settings.log, settings.query, stop_requested));
  // What has been shown or measured cannot be taken back.
  if (settings.emit != Emit::kFinal || flags.profile) reader->SettleTypes();
  while (true) {
    Pass pass(settings, *reader, logger);
    TICKSET_RETURN_IF_ERROR(pass.Prepare());
    TICKSET_ASSIGN_OR_RETURN(const bool is_done, pass.Run());
    if (is_done) return pass.Finish();
    if (settings.emit == Emit::kChanges) return io::BadData("the log changed while it was read");
  }
}

}  // namespace tickset::cli
