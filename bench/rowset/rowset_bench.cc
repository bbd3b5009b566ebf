// RowSet beside run-optimised CRoaring. Benchmarks are named GROUP/DATA/OPERATION/LIBRARY.

#include <malloc.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"

#include "tickset/bench/rowset/data_sets.h"
#include "tickset/bench/rowset/keys.h"
#include "tickset/bench/rowset/libraries.h"
#include "tickset/bench/rowset/timings.h"

namespace tickset::bench {
namespace {

constexpr size_t kTickKeys = 1000;
constexpr size_t kTicks = 16;

const std::vector<std::string> kBulkOperations = {"union", "intersection", "difference",
                                                  "union-of-all"};
const std::vector<std::string> kTickOperations = {"copy-and-change", "shift", "rank", "select",
                                                  "ranges"};

// What the allocator has handed out, its own overhead included.
size_t HeapBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

// One data set in one library's form.
template <typename Library>
struct Loaded {
  using Set = typename Library::Set;

  explicit Loaded(const std::vector<std::vector<RowKey>>& data)
      : largest(data[0].back()), size(data[0].size()) {
    sets.reserve(data.size());
    const size_t before = HeapBytes();
    for (const std::vector<RowKey>& keys : data) sets.push_back(Library::Make(keys));
    bytes = HeapBytes() - before + sets.size() * sizeof(Set);

    SplitMix random(2);
    for (size_t tick = 0; tick < kTicks; ++tick) {
      std::vector<RowKey> adds;
      std::vector<RowKey> removes;
      while (adds.size() < kTickKeys / 2) {
        adds.push_back(random.Below(largest));
        removes.push_back(data[0][random.Below(size)]);
      }
      changes.emplace_back(Library::Make(adds), Library::Make(removes));
    }
  }

  template <typename Combine>
  uint64_t EachPair(Combine combine) const {
    uint64_t total = 0;
    for (size_t i = 1; i < sets.size(); ++i) total += Library::Size(combine(sets[i - 1], sets[i]));
    return total;
  }

  template <typename LookUp>
  uint64_t ManyTimes(uint64_t round, uint64_t limit, LookUp look_up) const {
    SplitMix random(round);
    uint64_t total = 0;
    for (size_t i = 0; i < kTickKeys; ++i) total += look_up(sets[0], random.Below(limit));
    return total;
  }

  // Gives a checksum, which must be the same in every library.
  uint64_t Run(const std::string& operation, uint64_t round) const {
    if (operation == "union") return EachPair(Library::Or);
    if (operation == "intersection") return EachPair(Library::And);
    if (operation == "difference") return EachPair(Library::AndNot);
    if (operation == "union-of-all") return Library::Size(Library::OrAll(sets));
    if (operation == "rank") return ManyTimes(round, largest, Library::Rank);
    if (operation == "select") return ManyTimes(round, size, Library::Select);
    if (operation == "ranges") return Library::SumRanges(sets[0]);
    if (operation == "shift")
      return Library::Size(Library::Shift(sets[0], 1 + SplitMix(round).Below(100'000)));
    const auto& [adds, removes] = changes[round % kTicks];
    return Library::Size(Library::CopyAndChange(sets[0], adds, removes));
  }

  RowKey largest;
  uint64_t size;
  size_t bytes;
  std::vector<Set> sets;
  std::vector<std::pair<Set, Set>> changes;
};

// A data set in every form that can hold it.
struct Contestants {
  explicit Contestants(const std::vector<std::vector<RowKey>>& data) : ours(data), wide(data) {
    const bool fits =
        std::ranges::all_of(data, [](const auto& keys) { return keys.back() < 4'200'000'000; });
    if (fits) narrow.emplace(data);
  }

  Loaded<Tickset> ours;
  Loaded<Roaring64> wide;
  std::optional<Loaded<Roaring32>> narrow;
};

// Our bytes over those of the smaller CRoaring form, by GROUP/DATA.
std::map<std::string, double> memory_ratios;

// Benchmarks run in order, so only one data set is in memory at a time.
const Contestants& Load(const std::string& name, const DataSet& data) {
  static std::string loaded_name;
  static std::optional<Contestants> loaded;
  if (name != loaded_name) {
    loaded.emplace(data.make());
    loaded_name = name;
    const size_t theirs =
        std::min(loaded->wide.bytes, loaded->narrow ? loaded->narrow->bytes : SIZE_MAX);
    memory_ratios[name] = static_cast<double>(loaded->ours.bytes) / static_cast<double>(theirs);
  }
  return *loaded;
}

void RegisterOperation(const std::string& name, const DataSet& data, const std::string& operation) {
  const auto add = [&](const char* library, auto pick) {
    Register(name + "/" + operation + "/" + library,
             [=, checked = false](benchmark::State& state) mutable {
               const Contestants& all = Load(name, data);
               const auto* loaded = pick(all);
               if (loaded == nullptr) return state.SkipWithMessage("the keys do not fit");
               RequireEqual(std::exchange(checked, true) ||
                                loaded->Run(operation, 0) == all.ours.Run(operation, 0),
                            name + "/" + operation);
               uint64_t round = 0;
               for (auto _ : state) benchmark::DoNotOptimize(loaded->Run(operation, ++round));
             });
  };
  add("tickset", [](const Contestants& all) { return &all.ours; });
  add("roaring32", [](const Contestants& all) { return all.narrow ? &*all.narrow : nullptr; });
  add("roaring64", [](const Contestants& all) { return &all.wide; });
}

void PrintTable(const std::string& group, const std::vector<DataSet>& data_sets,
                const std::vector<std::string>& operations, const Timings& timings) {
  absl::PrintF(
      "\n%s: times CRoaring's speed (our microseconds); memory as a share of CRoaring's\n%-24s",
      group, "data");
  for (const std::string& operation : operations) absl::PrintF(" %17s", operation);
  absl::PrintF(" %7s\n", "memory");
  std::map<std::string, std::vector<double>> ratios;
  for (const DataSet& data : data_sets) {
    const std::string name = group + "/" + data.name;
    if (!memory_ratios.contains(name)) continue;
    absl::PrintF("%-24s", data.name);
    for (const std::string& operation : operations) {
      const auto time = [&](const char* library) {
        const auto found = timings.find(absl::StrFormat("%s/%s/%s", name, operation, library));
        return found == timings.end() ? std::nan("") : found->second;
      };
      const double ratio = std::fmin(time("roaring32"), time("roaring64")) / time("tickset");
      ratios[operation].push_back(ratio);
      absl::PrintF(" %17s", absl::StrFormat("%.2f (%.1f)", ratio, time("tickset") / 1000));
    }
    absl::PrintF(" %7.2f\n", memory_ratios[name]);
  }
  if (ratios.empty()) return;
  absl::PrintF("%-24s", "geometric mean");
  std::vector<double> means;
  for (const std::string& operation : operations)
    absl::PrintF(" %17.2f", means.emplace_back(GeometricMean(ratios[operation])));
  absl::PrintF("\nGeometric mean of the table: %.2fx\n", GeometricMean(means));
}

}  // namespace
}  // namespace tickset::bench

int main(int argc, char** argv) {
  namespace bench = tickset::bench;
  // Otherwise whichever library frees memory at the top of the heap pays for page faults.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  const std::vector<bench::DataSet> tick = bench::TickDataSets();
  const std::vector<bench::DataSet> bulk = bench::BulkDataSets();
  for (const bench::DataSet& data : tick) {
    for (const std::string& operation : bench::kTickOperations)
      bench::RegisterOperation("tick/" + data.name, data, operation);
  }
  for (const bench::DataSet& data : bulk) {
    for (const std::string& operation : bench::kBulkOperations)
      bench::RegisterOperation("bulk/" + data.name, data, operation);
  }
  const bench::Timings timings = bench::RunRegistered(argc, argv);
  bench::PrintTable("tick", tick, bench::kTickOperations, timings);
  bench::PrintTable("bulk", bulk, bench::kBulkOperations, timings);
}
