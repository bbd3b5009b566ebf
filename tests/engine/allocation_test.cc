// Fails each allocation of a tick in turn.
#include <atomic>
#include <cstdlib>
#include <new>

#include "tickset/tests/support/random_graph.h"

namespace {

std::atomic<int64_t> allocations_until_failure = -1;
std::atomic<int64_t> live_allocations = 0;

void* Allocate(size_t bytes, size_t alignment) {
  void* memory = nullptr;
  if (allocations_until_failure-- == 0 || posix_memalign(&memory, alignment, bytes) != 0) {
    throw std::bad_alloc();
  }
  ++live_allocations;
  return memory;
}

void Free(void* memory) {
  live_allocations -= memory != nullptr;
  std::free(memory);
}

}  // namespace

void* operator new(size_t bytes) { return Allocate(bytes, alignof(std::max_align_t)); }
void* operator new(size_t bytes, std::align_val_t to) { return Allocate(bytes, size_t(to)); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  ++live_allocations;
  return std::malloc(bytes);
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new[](size_t bytes, std::align_val_t to) { return operator new(bytes, to); }
void operator delete(void* memory) noexcept { Free(memory); }
void operator delete(void* memory, size_t) noexcept { Free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { Free(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { Free(memory); }
void operator delete[](void* memory) noexcept { Free(memory); }
void operator delete[](void* memory, size_t) noexcept { Free(memory); }
void operator delete[](void* memory, std::align_val_t) noexcept { Free(memory); }
void operator delete[](void* memory, size_t, std::align_val_t) noexcept { Free(memory); }

namespace tickset::test {
namespace {

using Change = std::function<absl::Status(PipelineGraph&)>;

Change TickOf(const Lines& lines) {
  return [lines](PipelineGraph& tables) {
    // Copying the lines is the caller's allocation, and not the tick's.
    const int64_t countdown = allocations_until_failure.exchange(-1);
    Lines copy = lines;
    allocations_until_failure = countdown;
    const absl::Status staged = tables.source->Stage(std::move(copy));
    return staged.ok() ? tables.graph.Tick() : staged;
  };
}

Row ResultOf(const PipelineGraph& tables) {
  const std::vector<Row> rows = Sorted(*tables.tables.back());
  return {rows.begin(), rows.end()};
}

void ExpectRefusesAll(PipelineGraph& tables, const Change& change) {
  const auto out_of_memory = Fails(absl::StatusCode::kResourceExhausted, "out of memory");
  EXPECT_THAT(change(tables), out_of_memory);
  EXPECT_THAT(tables.graph.Tick(), out_of_memory);
  EXPECT_THAT(tables.group_by->Find({}).status(), out_of_memory);
  for (const TickingTable* table : tables.tables) {
    EXPECT_THAT(Snapshot(*table).status(), out_of_memory);
    EXPECT_TRUE(table->rows().empty() && table->update().empty());
  }
}

// Returns whether `change` needed as many as `allocation` allocations.
bool TryFailing(int64_t allocation, const verify::Pipeline& pipeline, const Change& load,
                const Change& change, const Row& expected) {
  PipelineGraph tables(pipeline);
  EXPECT_OK(load(tables));
  allocations_until_failure = allocation;
  const absl::Status status = change(tables);
  tables.graph.ReleaseTick();
  const bool has_failed = allocations_until_failure.exchange(-1) < 0;

  if (!tables.source->health().ok()) {
    ExpectRefusesAll(tables, change);
    return has_failed;
  }
  // Nothing may have changed, so doing it again must give the result.
  if (!status.ok()) {
    EXPECT_OK(change(tables));
  }
  EXPECT_TRUE(Identical(ResultOf(tables), expected));
  return has_failed;
}

void FailEachAllocation(const verify::Pipeline& pipeline, const Change& load,
                        const Change& change) {
  PipelineGraph undisturbed(pipeline);
  ASSERT_OK(load(undisturbed));
  ASSERT_OK(change(undisturbed));
  const Row expected = ResultOf(undisturbed);
  // The first failure also makes what gMock keeps for good.
  ASSERT_TRUE(TryFailing(0, pipeline, load, change, expected));
  bool has_failed = true;
  for (int64_t allocation = 1; has_failed && !testing::Test::HasFailure(); ++allocation) {
    const int64_t live = live_allocations;
    has_failed = TryFailing(allocation, pipeline, load, change, expected);
    const int64_t leaked = live_allocations - live;
    ASSERT_EQ(leaked, 0) << "after failing allocation " << allocation;
  }
}

TEST(FailedAllocation, LeavesAnyGraphUnchangedOrRefusing) {
  ForEachSeed(24, [](Random& random) {
    const verify::Pipeline pipeline = RandomPipeline(random);
    const std::vector<LogLine> log = RandomLog(random, pipeline);
    const auto lines = [&](size_t first) {
      return TickOf(Join(pipeline.line_schema, absl::MakeSpan(log).subspan(first, 12)));
    };
    FailEachAllocation(pipeline, lines(0), lines(12));
  });
}

// Of the ids from `first` up to `end`, each in the group of its remainder.
Change TickOfIds(const Schema& schema, int64_t first, int64_t end, int64_t groups, LineOp op) {
  std::vector<LogLine> log;
  for (int64_t id = first; id < end; ++id) log.push_back({{Int(id << 20), Int(id % groups)}, op});
  return TickOf(Join(schema, log));
}

TEST(FailedAllocation, IsSurvivedWhileIndexesAndPagesGrowAndShrink) {
  const verify::Pipeline pipeline{
      {{"id"}, {"key"}}, KeyedSource{{"id"}}, {}, {{"key"}, {{"n", "count"}}}};
  const Change some = TickOfIds(pipeline.line_schema, 0, 100, 9, LineOp::kPut);
  const Change many = TickOfIds(pipeline.line_schema, 0, 45'000, 9, LineOp::kPut);
  FailEachAllocation(pipeline, some, many);
  FailEachAllocation(pipeline, many,
                     TickOfIds(pipeline.line_schema, 9, 45'000, 9, LineOp::kDelete));
}

TEST(FailedAllocation, IsSurvivedOnOtherThreads) {
  verify::Pipeline pipeline{
      {{"id"}, {"key"}}, AppendSource{}, {}, {{"key"}, {{"n", "median", {"key"}}}}};
  pipeline.group_by.executor = Executor::Threads(2);
  const Change many = TickOfIds(pipeline.line_schema, 0, 70'000, 70, LineOp::kPut);
  FailEachAllocation(pipeline, TickOfIds(pipeline.line_schema, 0, 9, 9, LineOp::kPut), many);
}

TEST(FailedAllocation, IsSurvivedInAMerge) {
  ForEachSeed(6, [](Random& random) {
    verify::Pipeline pipeline = RandomPipeline(random);
    pipeline.before_grouping.clear();
    pipeline.group_by = {
        {"key"}, random.Aggregates({pipeline.line_schema, false, TableShape::Order::kNone})};
    pipeline.group_by.aggregates.push_back({"n", "count"});
    pipeline.group_by.mergeable = true;
    const std::vector<LogLine> log = RandomLog(random, pipeline);
    const Change load = TickOf(Join(pipeline.line_schema, absl::MakeSpan(log).first(8)));
    PipelineGraph other(pipeline);
    ASSERT_OK(load(other));
    const Batch states = other.group_by->ExportStates().value();
    FailEachAllocation(pipeline, load, [&](PipelineGraph& tables) {
      return tables.graph.MergeStates(*tables.group_by, states);
    });
  });
}

}  // namespace
}  // namespace tickset::test
