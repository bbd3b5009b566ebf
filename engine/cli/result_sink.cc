// --emit final and --emit snapshot.

#include <numeric>

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/sink.h"
#include "tickset/engine/io/errors.h"

namespace tickset::cli {
namespace {

constexpr uint32_t kDefaultSnapshotMs = 100;

class ResultSink final : public Sink {
 public:
  ResultSink(const ReplaySettings& settings, const Plan& plan, SortedResult result, Output output)
      : settings_(settings),
        table_(plan.result()),
        result_(std::move(result)),
        output_(std::move(output)),
        pacer_(std::chrono::milliseconds(settings.flags.tick_ms.value_or(kDefaultSnapshotMs))) {}

  absl::Status OnTick(const io::LogTick& tick) override {
    if (settings_.emit != Emit::kSnapshot) return absl::OkStatus();
    is_stale_ |= tick.number == 1 || !table_.update().empty();
    return OnIdle();
  }

  absl::Status OnIdle() override {
    return is_stale_ ? pacer_.RunIfDue([&] { return Write(); }) : absl::OkStatus();
  }

  absl::Status Finish() override { return is_stale_ || output_.file ? Write() : absl::OkStatus(); }

 private:
  absl::Status Write() {
    TICKSET_RETURN_IF_ERROR(result_.Refresh());
    if (!output_.file) {
      TICKSET_ASSIGN_OR_RETURN(output_, Output::Open(settings_, result_.rows().schema()));
    }
    const Output output = std::move(output_);
    is_stale_ = false;
    TICKSET_RETURN_IF_ERROR(output.writer->Write(result_.rows().views(), result_.order()));
    return output.Close();
  }

  const ReplaySettings& settings_;
  const TickingTable& table_;
  SortedResult result_;
  Output output_;  // The first is opened at the start, so that a bad path fails at once.
  Pacer pacer_;
  bool is_stale_ = false;
};

}  // namespace

absl::StatusOr<Output> Output::Open(const ReplaySettings& settings, const Schema& schema) {
  Output output;
  TICKSET_ASSIGN_OR_RETURN(output.file, io::WrongCall(io::OutputFile::Open(settings.flags.output)));
  const io::Format usual = output.file->is_terminal() ? io::Format::kTable : io::Format::kCsv;
  TICKSET_ASSIGN_OR_RETURN(
      output.writer,
      io::TableWriter::Make(settings.output_format.value_or(usual), schema, *output.file));
  return output;
}

absl::Status Output::Close() const {
  TICKSET_RETURN_IF_ERROR(writer->Finish());
  return file->Commit();
}

SortedResult::SortedResult(const Plan& plan, size_t limit)
    : table_(plan.result()), rows_(table_, plan.visible_columns()), limit_(limit) {}

absl::StatusOr<SortedResult> SortedResult::Make(const ReplaySettings& settings, const Plan& plan) {
  SortedResult result(plan, settings.flags.limit.value_or(std::numeric_limits<size_t>::max()));
  const std::vector<std::string> names = ColumnNames(result.rows_.schema());
  for (const auto& [name, direction] : settings.sort) {
    const absl::StatusOr<size_t> position = MatchName(names, name);
    if (!position.ok()) return io::WrongCall(io::At("--sort", position.status()));
    result.by_.push_back({*position, direction == "desc"});
  }
  for (size_t key = 0; key < plan.key_count(); ++key) result.by_.push_back({key});
  return result;
}

absl::Status SortedResult::Refresh(size_t most_rows) {
  rows_.Clear();
  TICKSET_RETURN_IF_ERROR(rows_.Append(table_.rows()));
  order_.resize(rows_.size());
  std::iota(order_.begin(), order_.end(), 0);
  rows_.Sort(by_, order_, std::min(limit_, most_rows));
  return absl::OkStatus();
}

MadeSink MakeResultSink(const ReplaySettings& settings, const Plan& plan) {
  TICKSET_ASSIGN_OR_RETURN(SortedResult result, SortedResult::Make(settings, plan));
  TICKSET_ASSIGN_OR_RETURN(Output output, Output::Open(settings, result.rows().schema()));
  return std::make_unique<ResultSink>(settings, plan, std::move(result), std::move(output));
}

}  // namespace tickset::cli
