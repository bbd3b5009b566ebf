// The builder grid. One cycle is: reset, add a fresh slice of keys, build a set. Benchmarks are
// named ROUTE/SLOTS/KEYS/PATTERN, and an iteration is one cycle.

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "roaring/roaring.hh"

#include "tickset/bench/rowset/keys.h"
#include "tickset/bench/rowset/timings.h"
#include "tickset/rowset/bitmap_random_builder.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/sequential_builder.h"

namespace tickset::bench {
namespace {

using Keys = absl::Span<const uint32_t>;

template <bool batched>
struct OurBuilder {
  explicit OurBuilder(uint32_t slots) : slots(slots), builder(slots) {}

  RowSet Cycle(Keys keys) {
    builder.Reset(slots);
    if constexpr (batched) {
      builder.AddKeys(keys);
    } else {
      for (const uint32_t key : keys) builder.AddKey(key);
    }
    return *builder.Build();
  }

  uint32_t slots;
  BitmapRandomBuilder builder;
};

struct RoaringBuilder {
  explicit RoaringBuilder(uint32_t /*slots*/) {}

  static roaring::Roaring Cycle(Keys keys) { return {keys.size(), keys.data()}; }
};

// One bit a slot and no summary. It is read back run by run, or else whole blocks at a time with
// tickset's own kernels; the table shows whichever is faster in each cell.
template <bool by_block>
struct FlatBuilder {
  explicit FlatBuilder(uint32_t slots) : slots(slots), words((slots + 63) / 64) {}

  RowSet Cycle(Keys keys) {
    uint64_t* bits = words.data();
    const uint32_t limit = slots;
    for (const uint32_t key : keys) {
      if (key < limit) bits[key / 64] |= uint64_t{1} << (key % 64);
    }
    if constexpr (by_block) {
      return RowSet(
          internal::TreeOfWords(words.size(), [=](size_t i) { return std::exchange(bits[i], 0); }));
    }
    for (size_t i = 0, size = words.size(); i < size; ++i) {
      if (bits[i] == 0) continue;
      for (uint64_t word = std::exchange(bits[i], 0); word != 0;) {
        const uint64_t carried = word + (word & -word);
        runs.AppendRange(i * 64 + std::countr_zero(word), i * 64 + std::countr_zero(carried) - 1);
        word &= carried;
      }
    }
    return *runs.Build();
  }

  uint32_t slots;
  std::vector<uint64_t> words;
  SequentialBuilder runs;
};

struct Cell {
  std::string name;
  uint32_t slots;
  size_t keys;
  Pattern pattern;
};

std::vector<Cell> Grid() {
  std::vector<Cell> cells;
  for (const uint32_t slots : {1'000, 100'000, 10'000'000}) {
    for (const auto& [pattern, name] : {std::pair(Pattern::kUniform, "uniform"),
                                        {Pattern::kZipf, "zipf"},
                                        {Pattern::kClustered, "clustered"}}) {
      for (const size_t keys : {100, 10'000, 1'000'000}) {
        cells.push_back({absl::StrFormat("%d/%d/%s", slots, keys, name), slots, keys, pattern});
      }
    }
  }
  return cells;
}

Keys PoolOf(const Cell& cell) {
  static std::map<std::pair<uint32_t, Pattern>, std::vector<uint32_t>> pools;
  std::vector<uint32_t>& pool = pools[{cell.slots, cell.pattern}];
  if (pool.empty()) pool = MakeKeyPool(cell.slots, cell.pattern);
  return pool;
}

bool HasExactly(const roaring::Roaring& set, const roaring::Roaring& expected) {
  return set == expected;
}

bool HasExactly(const RowSet& set, const roaring::Roaring& expected) {
  const auto keys = set.keys();
  return std::equal(keys.begin(), keys.end(), expected.begin(), expected.end());
}

template <typename Builder>
void RegisterRoute(const std::string& route, const Cell& cell) {
  Register(route + "/" + cell.name, [=, checked = false](benchmark::State& state) mutable {
    const Keys pool = PoolOf(cell);
    const Keys first = pool.last(cell.keys);
    Builder builder(cell.slots);
    const auto warm = builder.Cycle(first);
    RequireEqual(std::exchange(checked, true) || HasExactly(warm, RoaringBuilder::Cycle(first)),
                 cell.name);
    size_t start = 0;
    for (auto _ : state) {
      auto set = builder.Cycle(pool.subspan(start, cell.keys));
      benchmark::DoNotOptimize(set);
      start = start + 2 * cell.keys > pool.size() ? 0 : start + cell.keys;
    }
    state.SetItemsProcessed(state.iterations() * cell.keys);
  });
}

void PrintTable(const Timings& timings) {
  absl::PrintF("Builder grid, in nanoseconds a key\n%-28s %8s %8s %9s %8s %11s %8s\n",
               "slots/keys/pattern", "AddKeys", "AddKey", "CRoaring", "flat", "x CRoaring",
               "x flat");
  std::vector<double> over_roaring;
  std::vector<double> single_over_roaring;
  std::vector<double> over_flat;
  for (const Cell& cell : Grid()) {
    const auto time = [&](const std::string& route) {
      const auto found = timings.find(route + "/" + cell.name);
      return found == timings.end() ? std::nan("") : found->second / cell.keys;
    };
    const double ours = time("AddKeys");
    if (std::isnan(ours)) continue;
    const double flat = std::min(time("FlatByRun"), time("FlatByBlock"));
    over_roaring.push_back(time("CRoaring") / ours);
    single_over_roaring.push_back(time("CRoaring") / time("AddKey"));
    over_flat.push_back(flat / ours);
    absl::PrintF("%-28s %8.2f %8.2f %9.2f %8.2f %11.2f %8.2f\n", cell.name, ours, time("AddKey"),
                 time("CRoaring"), flat, over_roaring.back(), over_flat.back());
  }
  if (over_flat.empty()) return;
  absl::PrintF(
      "Geometric means: AddKeys is %.1fx CRoaring and %.1fx the flat bitmap; AddKey is %.1fx "
      "CRoaring\n",
      GeometricMean(over_roaring), GeometricMean(over_flat), GeometricMean(single_over_roaring));
  absl::PrintF("Worst cells: %.2fx CRoaring, %.2fx the flat bitmap\n",
               std::ranges::min(over_roaring), std::ranges::min(over_flat));
}

}  // namespace
}  // namespace tickset::bench

int main(int argc, char** argv) {
  namespace bench = tickset::bench;
  for (const bench::Cell& cell : bench::Grid()) {
    bench::RegisterRoute<bench::OurBuilder<true>>("AddKeys", cell);
    bench::RegisterRoute<bench::OurBuilder<false>>("AddKey", cell);
    bench::RegisterRoute<bench::RoaringBuilder>("CRoaring", cell);
    bench::RegisterRoute<bench::FlatBuilder<false>>("FlatByRun", cell);
    bench::RegisterRoute<bench::FlatBuilder<true>>("FlatByBlock", cell);
  }
  bench::PrintTable(bench::RunRegistered(argc, argv));
}
