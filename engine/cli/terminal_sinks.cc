// --watch, and the progress bar.

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_format.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/sink.h"
#include "tickset/engine/cli/units.h"
#include "tickset/engine/io/aligned_table.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

constexpr std::chrono::milliseconds kFramePeriod(100);

constexpr std::string_view kEnterOwnScreen = "\x1b[?1049h";
constexpr std::string_view kLeaveOwnScreen = "\x1b[?1049l";
constexpr std::string_view kGoHome = "\x1b[H";
constexpr std::string_view kClearLineEnd = "\x1b[K";
constexpr std::string_view kClearBelow = "\x1b[J";
constexpr std::string_view kBold = "\x1b[1m";
constexpr std::string_view kNormal = "\x1b[0m";

void Draw(FILE* screen, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), screen);
  std::fflush(screen);
}

winsize SizeOf(FILE* screen) {
  winsize size{};
  ioctl(fileno(screen), TIOCGWINSZ, &size);
  return size.ws_row > 0 && size.ws_col > 0 ? size : winsize{.ws_row = 24, .ws_col = 80};
}

class WatchSink final : public Sink {
 public:
  WatchSink(FILE* screen, const Plan& plan, SortedResult result)
      : screen_(screen),
        table_(plan.result()),
        result_(std::move(result)),
        layout_(result_.rows().schema()) {
    Draw(screen_, kEnterOwnScreen);
  }
  ~WatchSink() override { Leave(); }

  absl::Status OnTick(const io::LogTick& tick) override {
    ticks_ = tick.number;
    lines_ += tick.size;
    Mark(table_.update().modified, '*');
    Mark(table_.update().added, '+');
    is_stale_ = true;
    return OnIdle();
  }

  absl::Status OnIdle() override {
    if (!is_stale_) return absl::OkStatus();
    return pacer_.RunIfDue([&] {
      Draw(screen_, Frame());
      marks_.clear();
      is_stale_ = false;
      return absl::OkStatus();
    });
  }

  absl::Status Finish() override {
    Leave();
    return absl::OkStatus();
  }

 private:
  void Leave() {
    if (screen_ != nullptr) Draw(std::exchange(screen_, nullptr), kLeaveOwnScreen);
  }

  void Mark(const RowSet& rows, char mark) {
    for (const auto [first, last] : rows.ranges()) {
      if (last >= marks_.size()) marks_.resize(last + 1, ' ');
      for (RowKey row = first; row <= last; ++row) marks_[row] = marks_[row] == '+' ? '+' : mark;
    }
  }

  std::string Frame() {
    constexpr int kLinesAroundRows = 4;
    const winsize size = SizeOf(screen_);
    std::string frame(kGoHome);
    const auto add_line = [&](const std::string& text, bool is_bold = false) {
      absl::StrAppend(&frame, is_bold ? kBold : "", io::ClipToWidth(text, size.ws_col - 1),
                      is_bold ? kNormal : "", kClearLineEnd, "\n");
    };
    add_line(absl::StrCat("tick ", FormatCount(ticks_), ", ", FormatCount(lines_, "line"), ", ",
                          FormatCount(table_.rows().size(), "group"), "   (+ new, * changed)"));
    // A cell in error may recover in a later tick, so it ends nothing here.
    const absl::Status status = result_.Refresh(std::max(size.ws_row - kLinesAroundRows, 1));
    if (!status.ok()) {
      add_line(io::Printable(status.message()));
      return frame.append(kClearBelow);
    }
    layout_.Measure(result_.rows().views(), result_.order());
    add_line("  " + layout_.Header());
    add_line("  " + layout_.Rule());
    for (const uint32_t position : result_.order()) {
      const RowKey row = *table_.rows().Select(position);
      const char mark = row < marks_.size() ? marks_[row] : ' ';
      add_line(std::string{mark, ' '} + layout_.Line(result_.rows().views(), position),
               mark != ' ');
    }
    return frame.append(kClearBelow);
  }

  FILE* screen_;
  const TickingTable& table_;
  SortedResult result_;
  io::AlignedTable layout_;
  Pacer pacer_{kFramePeriod};
  std::string marks_;  // By row key, since the last frame.
  uint64_t ticks_ = 0;
  uint64_t lines_ = 0;
  bool is_stale_ = true;
};

class ProgressSink final : public Sink {
 public:
  ~ProgressSink() override { Erase(); }

  absl::Status OnTick(const io::LogTick& tick) override {
    constexpr std::chrono::milliseconds kLongRun(500);
    lines_ += tick.size;
    if (Clock::now() - start_ < kLongRun) return absl::OkStatus();
    return pacer_.RunIfDue([&] {
      const std::string line = Line(tick.parts.back().chunk->progress);
      Draw(stderr,
           absl::StrCat("\r", io::ClipToWidth(line, SizeOf(stderr).ws_col - 1), kClearLineEnd));
      is_shown_ = true;
      return absl::OkStatus();
    });
  }

  absl::Status Finish() override {
    Erase();
    return absl::OkStatus();
  }

 private:
  std::string Line(double progress) const {
    constexpr size_t kBarWidth = 20;
    const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    std::string rate = absl::StrCat(FormatCount(lines_, "line"), ", ",
                                    FormatCount(static_cast<uint64_t>(lines_ / seconds)), "/s");
    if (progress <= 0) return rate;
    return absl::StrFormat("[%-*s] %3.0f%% %s, %.0f s left", kBarWidth,
                           std::string(static_cast<size_t>(progress * kBarWidth), '#'),
                           100 * progress, rate, seconds * (1 - progress) / progress);
  }

  void Erase() {
    if (std::exchange(is_shown_, false)) Draw(stderr, absl::StrCat("\r", kClearLineEnd));
  }

  Clock::time_point start_ = Clock::now();
  Pacer pacer_{kFramePeriod};
  uint64_t lines_ = 0;
  bool is_shown_ = false;
};

}  // namespace

MadeSink MakeWatchSink(const ReplaySettings& settings, const Plan& plan) {
  const bool is_stdout_terminal = isatty(STDOUT_FILENO) != 0;
  if (!is_stdout_terminal && isatty(STDERR_FILENO) == 0) {
    return io::WrongCall("--watch needs a terminal; --emit snapshot -o FILE keeps a file current");
  }
  if (is_stdout_terminal && settings.emit == Emit::kChanges && settings.flags.output.empty()) {
    return io::WrongCall("--watch takes the whole terminal; send the changes elsewhere with -o");
  }
  TICKSET_ASSIGN_OR_RETURN(SortedResult result, SortedResult::Make(settings, plan));
  return std::make_unique<WatchSink>(is_stdout_terminal ? stdout : stderr, plan, std::move(result));
}

std::unique_ptr<Sink> MakeProgressSink() { return std::make_unique<ProgressSink>(); }

}  // namespace tickset::cli
