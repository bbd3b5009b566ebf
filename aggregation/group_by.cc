#include "tickset/aggregation/group_by.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"

#include "tickset/aggregation/guarded.h"
#include "tickset/aggregation/operator/folder.h"
#include "tickset/aggregation/operator/partial_states.h"
#include "tickset/aggregation/operator/source_rows.h"
#include "tickset/aggregation/operator/tick_log.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {

class GroupBy::Impl {
 public:
  Impl(TableShape source, GroupBySpec spec, GroupPlan plan)
      : source_(std::move(source)),
        spec_(std::move(spec)),
        groups_(std::move(plan)),
        clock_(groups_.plan, spec_.executor.threads > 1),
        folder_(groups_, clock_, source_, spec_),
        source_rows_(source_),
        everything_(Selection::All(groups_.plan)),
        by_row_key_(Selection::FedBy(groups_.plan, {Lane::kRowKey})) {
    if (spec_.memory_limit)
      groups_.account.emplace(spec_.memory_limit, [this] { return Memory(); });
  }

  absl::Status AddInitialGroups() {
    Schema keys(groups_.shape.schema.begin(), groups_.shape.schema.begin() + spec_.keys.size());
    if (keys.empty()) {
      folder_.AddGroups(*Batch::FromRows({}, {Row{}}));
    } else if (const std::optional<Batch> initial = std::exchange(spec_.initial_groups, {})) {
      TICKSET_RETURN_IF_ERROR(CheckColumns(keys, initial->columns()));
      TICKSET_RETURN_IF_ERROR(groups_.table.CheckRoomFor(initial->size()));
      folder_.AddGroups(*initial);
    }
    groups_.table.Publish();
    groups_.table.Release([](const Places&) {});
    liveness_ = {spec_.keep_empty_groups ? -1 : 0, static_cast<Slot>(groups_.table.rows().size())};
    counters_.groups_live = groups_.table.rows().size();
    return absl::OkStatus();
  }

  // Runs `body` as one tick of `rows` source rows.
  absl::Status Tick(GroupBy& self, uint64_t rows, absl::FunctionRef<absl::Status()> body) {
    return Change(self, [&] {
      const auto start = PhaseClock::Clock::now();
      clock_.Start(profiling_ || spec_.slow_tick, start);
      Release();
      clock_.Lap(PhaseClock::kRelease);
      TICKSET_RETURN_IF_ERROR(body());
      Count(rows, start);
      if (spec_.logger) {
        LogTick(self, *spec_.logger, spec_.slow_tick && counters_.time > spec_.slow_tick);
      }
      return absl::OkStatus();
    });
  }

  absl::Status Change(GroupBy& self, absl::FunctionRef<absl::Status()> change) {
    TICKSET_RETURN_IF_ERROR(self.health());
    if (is_ticking_) return absl::FailedPreconditionError("a tick of this group-by is running");
    return Guarded(is_ticking_, change, [&](const absl::Status& reason) { self.Break(reason); });
  }

  absl::Status ApplyUpdate(const Update& update, Columns current, Columns previous) {
    TICKSET_RETURN_IF_ERROR(CheckDrivenBy(Driver::kChecked));
    TICKSET_RETURN_IF_ERROR(source_rows_.Check(update));
    TICKSET_RETURN_IF_ERROR(FoldUpdate(update, current, previous));
    source_rows_.Apply(update);
    clock_.Lap(PhaseClock::kCheck);
    driver_ = Driver::kChecked;
    return absl::OkStatus();
  }

  absl::Status ApplyUnchecked(const TickingTable& source) {
    TICKSET_RETURN_IF_ERROR(CheckDrivenBy(Driver::kUnchecked));
    if (!source.update().shifts.empty()) {
      return absl::InvalidArgumentError("an unchecked update cannot shift rows");
    }
    driver_ = Driver::kUnchecked;
    source_rows_ = SourceRows(source_);  // Reload may have filled it.
    return FoldUpdate(source.update(), source.columns(Moment::kCurrent),
                      source.columns(Moment::kPrevious));
  }

  absl::Status ApplySigned(const Batch& added, const Batch& retracted) {
    TICKSET_RETURN_IF_ERROR(CheckDrivenBy(Driver::kSignedBatches));
    if (!by_row_key_.empty()) {
      return absl::FailedPreconditionError(
          "signed batches have no row order, so give the source's shape another order, or none");
    }
    if (source_.append_only && retracted.size() > 0) {
      return absl::InvalidArgumentError("an append-only source cannot retract rows");
    }
    const Steps steps = {{&everything_, RowSet::Flat(added.size()), {}},
                         {&everything_, {}, RowSet::Flat(retracted.size())}};
    TICKSET_RETURN_IF_ERROR(Fold(steps, added.columns(), retracted.columns()));
    driver_ = Driver::kSignedBatches;
    return absl::OkStatus();
  }

  absl::Status Reload(const RowSet& rows, Columns current) {
    TICKSET_RETURN_IF_ERROR(Fold({{&everything_, rows, {}}}, current, {}, /*clear_first=*/true));
    source_rows_ = SourceRows(source_);
    source_rows_.Apply({.added = rows});
    return absl::OkStatus();
  }

  absl::Status MergeStates(const Schema& schema, const Batch& states) {
    TICKSET_RETURN_IF_ERROR(CheckMergeable());
    TICKSET_RETURN_IF_ERROR(CheckColumns(schema, states.columns()));
    TICKSET_RETURN_IF_ERROR(CheckForErrors(states));
    TICKSET_RETURN_IF_ERROR(groups_.table.CheckRoomFor(states.size()));
    TICKSET_ASSIGN_OR_RETURN(merged_rows_, CheckStates(groups_, states, merged_rows_));
    changing_.clear();
    for (const size_t output : everything_.outputs) changing_.push_back(&groups_.results[output]);
    clock_.Lap(PhaseClock::kCheck);
    folder_.Merge(states, changing_);
    Publish();
    return absl::OkStatus();
  }

  std::vector<MemoryUse> Memory() const {
    std::vector<MemoryUse> parts = groups_.Memory();
    parts.push_back({"source row keys", source_rows_.rows().MemoryBytes()});
    return parts;
  }

  void Release() {
    groups_.Release();
    ClearScratch(folder_.visits());
  }

 private:
  friend class GroupBy;

  enum class Driver : uint8_t { kNoneYet, kChecked, kUnchecked, kSignedBatches };
  using Steps = absl::InlinedVector<Step, 4>;

  absl::Status CheckMergeable() const {
    if (spec_.mergeable) return absl::OkStatus();
    return absl::FailedPreconditionError("only a group-by made as mergeable has partial states");
  }

  absl::Status CheckDrivenBy(Driver driver) const {
    if (driver_ == Driver::kNoneYet || driver_ == driver) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "a group-by takes only one of Apply, ApplyUnchecked and ApplySigned");
  }

  absl::Status FoldUpdate(const Update& update, Columns current, Columns previous) {
    Steps steps;
    if (!update.added.empty()) steps.push_back({&everything_, update.added, {}});
    if (!update.modified.empty() || !update.shifts.empty()) {
      TICKSET_RETURN_IF_ERROR(PlanReplacements(update, steps));
    }
    if (!update.removed.empty()) steps.push_back({&everything_, {}, update.removed});
    return Fold(steps, current, previous);
  }

  // Only what a modified column or a changed row key feeds is folded again.
  absl::Status PlanReplacements(const Update& update, Steps& steps) {
    std::vector<size_t> columns = update.modified_columns;
    RowSet were_modified = update.modified;
    if (!update.shifts.empty()) {
      columns.push_back(Lane::kRowKey);
      // A row that stays may lie where a shift could have brought another, so Undo must not see it.
      const RowSet survivors = (update.modified & source_rows_.rows()) - update.removed;
      const RowSet stayed = survivors - ShiftedRows(survivors, update.shifts);
      TICKSET_ASSIGN_OR_RETURN(were_modified, update.shifts.Undo(update.modified - stayed));
      were_modified |= stayed;
    }
    if (!update.shifts.empty() && !by_row_key_.empty()) {
      const RowSet moved =
          ShiftedRows(source_rows_.rows(), update.shifts) - update.removed - were_modified;
      TICKSET_ASSIGN_OR_RETURN(const RowSet arrived, update.shifts.Apply(moved));
      steps.push_back({&by_row_key_, arrived, moved, /*same_groups=*/true});
    }
    if (std::ranges::find_first_of(columns, groups_.plan.key_columns) != columns.end()) {
      steps.push_back({&everything_, update.modified, were_modified});
      return absl::OkStatus();
    }
    if (columns != modified_columns_) {
      by_modified_columns_ = Selection::FedBy(groups_.plan, columns);
      modified_columns_ = std::move(columns);
    }
    if (by_modified_columns_.empty()) return absl::OkStatus();
    steps.push_back({&by_modified_columns_, update.modified, were_modified, /*same_groups=*/true});
    return absl::OkStatus();
  }

  absl::Status CheckReadable(const Steps& steps, Columns current, Columns previous) const {
    uint64_t current_extent = 0;
    uint64_t previous_extent = 0;
    uint64_t rows = 0;
    for (const Step& step : steps) {
      current_extent = std::max(current_extent, ExtentOf(step.added));
      previous_extent = std::max(previous_extent, ExtentOf(step.removed));
      rows += step.added.size() + step.removed.size();
    }
    if (current_extent > 0) {
      TICKSET_RETURN_IF_ERROR(CheckColumns(source_.schema, current, current_extent));
    }
    if (previous_extent > 0) {
      const absl::Status status = CheckColumns(source_.schema, previous, previous_extent);
      if (!status.ok()) {
        return {status.code(), "of the previous columns: " + std::string(status.message())};
      }
    }
    return groups_.table.CheckRoomFor(rows);
  }

  absl::Status Fold(const Steps& steps, Columns current, Columns previous,
                    bool clear_first = false) {
    TICKSET_RETURN_IF_ERROR(CheckReadable(steps, current, previous));
    const auto may_change = [&](size_t output) {
      return std::ranges::any_of(steps, [&](const Step& step) {
        return std::ranges::binary_search(step.selection->outputs, output);
      });
    };
    changing_.clear();
    for (size_t i = 0; i < groups_.results.size(); ++i) {
      if (may_change(i)) changing_.push_back(&groups_.results[i]);
    }
    clock_.Lap(PhaseClock::kCheck);

    if (clear_first) folder_.Clear(changing_);
    if (absl::Status status = folder_.Run(steps, current, previous, changing_); !status.ok()) {
      groups_.table.Abandon();
      Release();
      return status;
    }
    Publish();
    return absl::OkStatus();
  }

  void Publish() {
    // A key's cell changes only if it is in error, and the cause does.
    for (size_t i = 0; groups_.errors.changed() && i < spec_.keys.size(); ++i) {
      changing_.push_back(&groups_.results[i]);
    }
    groups_.table.Settle(liveness_, [&](Places& undecided) {
      for (size_t i = 0; i < changing_.size() && undecided.size > 0; ++i) {
        changing_[i]->DropChanged(undecided);
      }
    });
    clock_.Lap(PhaseClock::kResults);
    Update& update = groups_.table.Publish();
    for (size_t i = 0; !update.modified.empty() && i < changing_.size(); ++i) {
      update.modified_columns.push_back(&changing_[i]->output() - groups_.plan.outputs.data());
    }
    clock_.Lap(PhaseClock::kRowSets);
  }

  void Count(uint64_t rows, PhaseClock::Clock::time_point start) {
    const Update& update = groups_.table.update();
    counters_.rows = rows;
    counters_.groups_live = groups_.table.rows().size();
    counters_.groups_added = update.added.size();
    counters_.groups_removed = update.removed.size();
    counters_.groups_modified = update.modified.size();
    counters_.slots_touched = groups_.table.touch_count() + update.added.size();
    counters_.events = groups_.table.TakeEvents();
    clock_.on() ? void(counters_.phases = clock_.phases()) : counters_.phases.clear();
    counters_.time = PhaseClock::Clock::now() - start;
  }

  const TableShape source_;
  GroupBySpec spec_;
  Groups groups_;
  PhaseClock clock_;
  Folder folder_;
  SourceRows source_rows_;
  SlotTable::Liveness liveness_;

  const Selection everything_;
  const Selection by_row_key_;
  Selection by_modified_columns_;
  std::vector<size_t> modified_columns_;
  std::vector<ResultColumn*> changing_;  // Those that this tick may change.

  Driver driver_ = Driver::kNoneYet;
  int64_t merged_rows_ = 0;
  bool is_ticking_ = false;
  bool profiling_ = false;
  TickCounters counters_;
};

absl::StatusOr<std::unique_ptr<GroupBy>> GroupBy::Make(TableShape source, GroupBySpec spec) {
  if (spec.mergeable) source.order = TableShape::Order::kNone;
  TICKSET_ASSIGN_OR_RETURN(GroupPlan plan, GroupPlan::Make(source, spec));
  auto impl = std::make_unique<Impl>(std::move(source), std::move(spec), std::move(plan));
  TICKSET_RETURN_IF_ERROR(impl->AddInitialGroups());
  return std::unique_ptr<GroupBy>(new GroupBy(std::move(impl)));
}

GroupBy::GroupBy(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
GroupBy::~GroupBy() = default;

absl::Status GroupBy::Apply(const Update& update, Columns current, Columns previous) {
  return impl_->Tick(*this, update.size(),
                     [&] { return impl_->ApplyUpdate(update, current, previous); });
}

absl::Status GroupBy::ApplyUnchecked(const TickingTable& source) {
  return impl_->Tick(*this, source.update().size(), [&] { return impl_->ApplyUnchecked(source); });
}

absl::Status GroupBy::Apply(const TickingTable& source) {
  return Apply(source.update(), source.columns(Moment::kCurrent),
               source.columns(Moment::kPrevious));
}

absl::Status GroupBy::ApplySigned(const Batch& added, const Batch& retracted) {
  return impl_->Tick(*this, added.size() + retracted.size(),
                     [&] { return impl_->ApplySigned(added, retracted); });
}

absl::Status GroupBy::Reload(const RowSet& rows, Columns current) {
  return impl_->Tick(*this, rows.size(), [&] { return impl_->Reload(rows, current); });
}

Schema GroupBy::StateSchema() const { return StateSchemaOf(impl_->groups_); }

absl::StatusOr<Batch> GroupBy::ExportStates() const {
  TICKSET_RETURN_IF_ERROR(health());
  TICKSET_RETURN_IF_ERROR(impl_->CheckMergeable());
  return SaveStates(impl_->groups_);
}

absl::Status GroupBy::MergeStates(const Batch& states) {
  return impl_->Tick(*this, states.size(),
                     [&] { return impl_->MergeStates(StateSchema(), states); });
}

absl::StatusOr<RowKey> GroupBy::Find(const Row& key) const {
  TICKSET_RETURN_IF_ERROR(health());
  const Schema keys(schema().begin(), schema().begin() + impl_->spec_.keys.size());
  TICKSET_ASSIGN_OR_RETURN(const Batch batch, Batch::FromRows(keys, {key}));
  std::vector<ColumnBuffer> scratch(keys.size());
  std::vector<ColumnView> cells(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) cells[i] = batch.columns()[i]->Read({0}, scratch[i]);
  const Slot slot = impl_->groups_.index.Find(cells);
  if (rows().Contains(slot)) return slot;
  return absl::NotFoundError("there is no group " + DescribeKey(keys, batch.columns(), 0));
}

const TableShape& GroupBy::shape() const { return impl_->groups_.shape; }
const RowSet& GroupBy::rows() const { return impl_->groups_.table.rows(); }
const Update& GroupBy::update() const { return impl_->groups_.table.update(); }

Columns GroupBy::columns(Moment moment) const {
  return moment == Moment::kCurrent ? impl_->groups_.current : impl_->groups_.previous;
}

void GroupBy::ReleaseTick() {
  const auto release = [&] {
    impl_->Release();
    return absl::OkStatus();
  };
  impl_->Change(*this, release).IgnoreError();
}

void GroupBy::ForgetRows() {
  impl_->groups_.table.Shut();
  impl_->folder_.visits().clear();
}

const TickCounters& GroupBy::counters() const { return impl_->counters_; }
void GroupBy::set_profiling(bool on) { impl_->profiling_ = on; }

std::vector<HotKey> GroupBy::HottestKeys(size_t count) const {
  absl::flat_hash_map<Slot, int64_t> visits;
  for (const Slot slot : impl_->folder_.visits()) ++visits[slot];
  std::vector<std::pair<int64_t, Slot>> ranked;
  ranked.reserve(visits.size());
  for (const auto& [slot, rows] : visits) ranked.emplace_back(-rows, slot);
  std::vector<HotKey> hottest(std::min(count, ranked.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + hottest.size());
  for (size_t i = 0; i < hottest.size(); ++i) {
    hottest[i] = {impl_->groups_.DescribeKeyOf(ranked[i].second), uint64_t(-ranked[i].first)};
  }
  return hottest;
}

std::vector<MemoryUse> GroupBy::Memory() const { return impl_->Memory(); }

}  // namespace tickset
