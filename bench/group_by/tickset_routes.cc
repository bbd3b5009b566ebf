#include <algorithm>
#include <chrono>
#include <utility>

#include "benchmark/benchmark.h"

#include "tickset/aggregation/bitmaps/bitmap_functions.h"
#include "tickset/bench/group_by/system.h"
#include "tickset/engine/graph.h"

namespace tickset::bench {
namespace {

using Clock = std::chrono::steady_clock;

GroupBySpec SpecOf(const Generator& generator, const Setup& setup) {
  GroupBySpec spec = {.keys = generator.keys(), .aggregates = generator.workload().aggregates};
  spec.executor = Executor::Threads(setup.threads);
  AddBitmapFunctions(spec.functions);
  return spec;
}

// What the two routes share: everything downstream of the source.
class Route : public System {
 public:
  void Tick() final {
    Apply();
    const Clock::time_point applied = Now();
    ReadAggregates(result_->update().added);
    ReadAggregates(result_->update().modified);
    const Clock::time_point read = Now();
    Release();
    read_time_ = read - applied;
    release_time_ = Now() - read;
  }

  Batch Result() const final { return Snapshot(*result_).value(); }
  uint64_t groups() const final { return result_->rows().size(); }

  std::vector<PhaseTime> Phases() const override {
    std::vector<PhaseTime> phases = result_->counters().phases;
    phases.push_back({"reading the result", read_time_});
    phases.push_back({"releasing the tick", release_time_});
    return phases;
  }
  std::vector<MemoryUse> Memory() const override { return result_->Memory(); }

 protected:
  Route(const Generator& generator, const Setup& setup)
      : key_count_(generator.keys().size()), profile_(setup.profile) {}

  void Watch(GroupBy& result) {
    result.set_profiling(profile_);
    result_ = &result;
  }

 private:
  virtual void Apply() = 0;
  virtual void Release() = 0;

  Clock::time_point Now() const { return profile_ ? Clock::now() : Clock::time_point(); }

  void ReadAggregates(const RowSet& rows) {
    const Columns aggregates = result_->columns(Moment::kCurrent).subspan(key_count_);
    ForEachChunk(rows, [&](RowKeys chunk) {
      for (const ColumnSource* column : aggregates) {
        ColumnView cells = column->Read(chunk, scratch_);
        benchmark::DoNotOptimize(cells);
      }
    });
  }

  size_t key_count_;
  bool profile_;
  const GroupBy* result_ = nullptr;
  ColumnBuffer scratch_;
  Clock::duration read_time_{};
  Clock::duration release_time_{};
};

class OperatorRoute final : public Route {
 public:
  OperatorRoute(const Generator& generator, const Host& host, const Setup& setup)
      : Route(generator, setup), host_(host) {
    const TableShape source = {.schema = generator.schema(),
                               .append_only = generator.workload().traffic == Traffic::kAppend};
    group_by_ = GroupBy::Make(source, SpecOf(generator, setup)).value();
    Watch(*group_by_);
  }

 private:
  void Apply() override {
    Check(group_by_->Apply(host_.update(), host_.columns(Moment::kCurrent),
                           host_.columns(Moment::kPrevious)));
  }
  void Release() override { group_by_->ReleaseTick(); }

  const Host& host_;
  std::unique_ptr<GroupBy> group_by_;
};

class KeyedRoute final : public Route {
 public:
  KeyedRoute(const Generator& generator, const Setup& setup)
      : Route(generator, setup),
        source_(graph_.AddSource(generator.schema(), KeyedSource{{"id"}}).value()) {
    Watch(*graph_.AddGroupBy(*source_, SpecOf(generator, setup)).value());
  }

  void Stage(const TickLines& lines) override {
    Lines& staged = staged_.emplace_back(Lines{lines.cells});
    if (std::ranges::count(lines.changes, Change::kRemove) == 0) return;
    for (const Change change : lines.changes) {
      staged.ops.push_back(change == Change::kRemove ? LineOp::kDelete : LineOp::kPut);
    }
  }

  std::vector<PhaseTime> Phases() const override {
    std::vector<PhaseTime> phases = Route::Phases();
    phases.insert(phases.begin(), {"source table", graph_.TimeIn(*source_)});
    return phases;
  }

  std::vector<MemoryUse> Memory() const override {
    std::vector<MemoryUse> parts = source_->Memory();
    for (MemoryUse& part : Route::Memory()) parts.push_back(std::move(part));
    return parts;
  }

 private:
  void Apply() override {
    for (Lines& lines : staged_) Check(source_->Stage(std::move(lines)));
    staged_.clear();
    Check(graph_.Tick());
  }
  void Release() override { graph_.ReleaseTick(); }

  Graph graph_;
  SourceTable* source_;
  std::vector<Lines> staged_;
};

}  // namespace

std::unique_ptr<System> MakeOperatorRoute(const Generator& generator, const Host& host,
                                          const Setup& setup) {
  return std::make_unique<OperatorRoute>(generator, host, setup);
}

std::unique_ptr<System> MakeKeyedRoute(const Generator& generator, const Setup& setup) {
  return std::make_unique<KeyedRoute>(generator, setup);
}

}  // namespace tickset::bench
