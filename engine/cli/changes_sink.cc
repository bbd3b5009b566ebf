// --emit changes.

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/sink.h"
#include "tickset/engine/io/errors.h"

namespace tickset::cli {
namespace {

class ChangesSink final : public Sink {
 public:
  ChangesSink(const Plan& plan, DataType label_type)
      : table_(plan.result()),
        rows_(table_, plan.visible_columns()),
        has_hidden_columns_(plan.visible_columns().size() < table_.schema().size()),
        label_type_(std::move(label_type)) {
    for (size_t key = 0; key < plan.key_count(); ++key) keys_.push_back({key});
  }

  absl::Status Open(const ReplaySettings& settings) {
    Schema schema = {{"tick", label_type_}, {"op", TypeId::kString}};
    for (const Field& field : rows_.schema()) {
      if (field.name == "tick" || field.name == "op") {
        return io::WrongCall(
            absl::StrCat("--emit changes writes its own column '", field.name,
                         "'; give this one another name, a key by --with NAME=", field.name));
      }
      schema.push_back(field);
    }
    has_tick_column_ = !settings.log.tick_column.empty();
    TICKSET_ASSIGN_OR_RETURN(output_, Output::Open(settings, schema));
    return absl::OkStatus();
  }

  absl::Status OnTick(const io::LogTick& tick) override {
    // The row of a query with no key is there before the first tick, but nobody has been told.
    const bool is_first = !std::exchange(has_begun_, true);
    if (!is_first && table_.update().empty()) return absl::OkStatus();
    const absl::Status status = Gather(is_first ? Update{.added = table_.rows()} : table_.update());
    if (!status.ok()) return io::At(tick.Place(), status);
    label_.Reset(label_type_);
    tick.AppendLabel(label_);
    return Write();
  }

  absl::Status Finish() override {
    if (!has_begun_) {
      TICKSET_RETURN_IF_ERROR(Gather({.added = table_.rows()}));
      label_.Reset(label_type_);
      has_tick_column_ ? label_.AppendNull() : label_.Append(int64_t{1});
      TICKSET_RETURN_IF_ERROR(Write());
    }
    return output_.Close();
  }

 private:
  absl::Status Gather(const Update& update) {
    rows_.Clear();
    ops_.clear();
    order_.clear();
    TICKSET_RETURN_IF_ERROR(rows_.Append(update.modified));
    const size_t modified = rows_.size();
    ops_.resize(modified, "update");
    TICKSET_RETURN_IF_ERROR(rows_.Append(update.added));
    ops_.resize(rows_.size(), "insert");
    TICKSET_RETURN_IF_ERROR(rows_.Append(update.removed, Moment::kPrevious));
    ops_.resize(rows_.size(), "delete");
    // A ratio can stay the same while the sums behind it change.
    if (has_hidden_columns_) {
      TICKSET_RETURN_IF_ERROR(rows_.Append(update.modified, Moment::kPrevious));
    }
    for (size_t row = 0; row < ops_.size(); ++row) {
      if (!has_hidden_columns_ || row >= modified || !rows_.AreEqual(row, ops_.size() + row)) {
        order_.push_back(row);
      }
    }
    rows_.Sort(keys_, order_);
    return absl::OkStatus();
  }

  absl::Status Write() {
    if (order_.empty()) return absl::OkStatus();
    const ColumnView label = label_.view();
    labels_.Reset(label_type_);
    VisitCellWidth(label_type_, [&]<typename T>(T) {
      std::fill_n(labels_.Extend<T>(ops_.size()), ops_.size(), *label.as<T>());
    });
    if (!label.has_value(0)) std::fill_n(labels_.mutable_states(), ops_.size(), CellState::kNull);
    views_ = {labels_.view(), {.size = ops_.size(), .values = ops_.data()}};
    views_.insert(views_.end(), rows_.views().begin(), rows_.views().end());
    TICKSET_RETURN_IF_ERROR(output_.writer->Write(views_, order_));
    return output_.file->is_read_as_written() ? output_.writer->Flush() : absl::OkStatus();
  }

  const TickingTable& table_;
  io::ResultRows rows_;
  bool has_hidden_columns_;
  DataType label_type_;
  bool has_tick_column_ = false;
  std::vector<io::SortColumn> keys_;
  Output output_;
  bool has_begun_ = false;

  // Of the last tick, kept for their storage.
  ColumnBuffer label_;
  ColumnBuffer labels_;
  std::vector<std::string_view> ops_;
  std::vector<uint32_t> order_;
  std::vector<ColumnView> views_;
};

}  // namespace

MadeSink MakeChangesSink(const ReplaySettings& settings, const Plan& plan,
                         const std::optional<DataType>& tick_type) {
  auto sink = std::make_unique<ChangesSink>(plan, tick_type.value_or(TypeId::kInt64));
  TICKSET_RETURN_IF_ERROR(sink->Open(settings));
  return sink;
}

}  // namespace tickset::cli
