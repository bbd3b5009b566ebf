#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "tickset/rowset/bitmap_random_builder.h"
#include "tickset/rowset/random_builder.h"
#include "tickset/rowset/sequential_builder.h"
#include "tickset/tests/rowset/model.h"

namespace tickset::test {
namespace {

Model ModelOf(const std::set<RowKey>& keys) {
  Model model;
  for (const RowKey key : keys) model.push_back({key, key});
  return Normalise(model);
}

// Scattered keys and runs, some of them beyond `max_key`.
std::vector<uint32_t> RandomSlots(uint32_t max_key, Prng& random) {
  const uint64_t window = 1 + random() % (uint64_t{2} << random() % 26);
  const uint64_t base =
      random() % 2 == 0 ? random() % (max_key + uint64_t{1}) : max_key - window / 2;
  const uint64_t longest = random() % 2 == 0 ? 1 : 150;
  std::vector<uint32_t> slots;
  for (const size_t count = random() % (size_t{2} << random() % 14); slots.size() < count;) {
    const uint64_t start = base + random() % window;
    for (uint64_t i = 0, length = 1 + random() % longest; i < length; ++i)
      slots.push_back(start + i);
  }
  return slots;
}

TEST(BitmapRandomBuilder, MatchesStdSetOverReuseGrowthAndExclusion) {
  ForEachSeed(40, [](Prng& random) {
    BitmapRandomBuilder builder;
    for (int cycle = 0; cycle < 15; ++cycle) {
      const auto max_key = static_cast<uint32_t>(random() % (uint64_t{2} << (8 + random() % 18)));
      builder.Reset(max_key);
      std::set<RowKey> keys;
      for (uint64_t calls = random() % 4; calls > 0; --calls) {
        const std::vector<uint32_t> slots = RandomSlots(max_key, random);
        keys.insert(slots.begin(), slots.end());
        if (random() % 3 == 0) {
          for (const uint32_t slot : slots) builder.AddKey(slot);
        } else {
          builder.AddKeys(slots);
        }
      }
      Model expected = ModelOf(keys);
      if (random() % 3 == 0) {
        const RowKey first = random() % (max_key + 10);
        const RowKey last = first + random() % (uint64_t{2} << random() % 20);
        builder.AddRange(first, last);
        expected = Unite(expected, {{first, last}});
      }
      expected = Subtract(expected, {{max_key, kMaxRowKey}});
      if (random() % 5 == 0) continue;  // The next Reset must discard these.

      const Model a = random() % 2 == 0 ? RandomModel(random) : Model();
      const std::vector<uint32_t> others = RandomSlots(max_key, random);
      const Model b = ModelOf({others.begin(), others.end()});
      ASSERT_TRUE(
          Holds(builder.Build(Build(a), Build(b)).value(), Subtract(expected, Unite(a, b))));
    }
  });
}

TEST(BitmapRandomBuilder, ASecondBuildNeedsAReset) {
  BitmapRandomBuilder builder(1000);
  builder.AddKey(7);
  builder.AddKey(1000);
  builder.AddKey((RowKey{1} << 32) + 8);
  builder.AddRange(990, ~RowKey{0});
  builder.AddRange(20, 10);
  EXPECT_EQ(builder.Build()->ToString(), "{7, 990-999}");
  builder.AddKey(1);
  builder.AddKeys({2, 3, 4, 5, 6, 7, 8, 9, 10});
  builder.AddRange(20, 30);
  EXPECT_TRUE(absl::IsFailedPrecondition(builder.Build().status()));
  builder.Reset(2000);
  EXPECT_TRUE(builder.Build()->empty());
}

TEST(BitmapRandomBuilder, ReachesTheLargestBound) {
  constexpr uint32_t kTop = ~uint32_t{0};
  BitmapRandomBuilder builder(kTop);
  builder.AddKeys({kTop - 3, kTop - 2, kTop - 1, kTop, 0, 1, 2, 3, 4, 1U << 31});
  EXPECT_TRUE(Holds(builder.Build().value(), {{0, 4}, {1U << 31, 1U << 31}, {kTop - 3, kTop - 1}}));
}

TEST(BitmapRandomBuilder, StorageGrowsGeometricallyAndShrinks) {
  BitmapRandomBuilder builder(10'000'000);
  EXPECT_LT(builder.MemoryBytes() * 8.0 / 10'000'000, 1.03);
  std::set<size_t> sizes;
  for (uint32_t max_key = 10'000'000; max_key < 80'000'000; max_key += 100'000) {
    builder.Reset(max_key);
    sizes.insert(builder.MemoryBytes());
  }
  EXPECT_LE(sizes.size(), 7U);
  builder.Reset(1000);
  EXPECT_LT(builder.MemoryBytes(), 10'000U);
}

TEST(BitmapRandomBuilder, MovesWithItsKeys) {
  BitmapRandomBuilder source(100);
  source.AddKey(3);
  BitmapRandomBuilder target = std::move(source);
  EXPECT_EQ(target.Build()->ToString(), "{3}");
}

TEST(RandomBuilder, MatchesStdSetOverReuse) {
  RandomBuilder builder;
  ForEachSeed(40, [&](Prng& random) {
    Model ranges = RandomModel(random);
    const Model whole = RandomModel(random);
    std::vector<RowKey> keys(random() % 8 == 0 ? 140'000 : random() % 2000);
    for (RowKey& key : keys) key = RandomKey(ranges, random);
    const Model expected = Unite(Unite(ranges, whole), ModelOf({keys.begin(), keys.end()}));

    std::shuffle(ranges.begin(), ranges.end(), random);
    const absl::Span<const RowKey> all = keys;
    for (const RowKey key : all.first(all.size() / 2)) builder.AddKey(key);
    for (const RowRange range : ranges) {
      builder.AddRange(range.first, range.last);
      builder.AddRange(range.first + range.size() / 2, range.last);
    }
    builder.AddRowSet(Build(whole));
    builder.AddKeys(all.subspan(all.size() / 2));
    ASSERT_TRUE(Holds(builder.Build().value(), expected));
  });
}

TEST(RandomBuilder, AFaultFailsOneBuild) {
  RandomBuilder builder;
  builder.AddKey(1);
  builder.AddRange(9, 3);
  EXPECT_EQ(builder.Build().status().message(), "the range [9, 3] is reversed");
  EXPECT_TRUE(builder.Build()->empty());
}

TEST(SequentialBuilder, MatchesTheModelOverReuse) {
  SequentialBuilder builder;
  ForEachSeed(200, [&](Prng& random) {
    const Model model = RandomModel(random);
    std::vector<RowKey> keys;
    const uint64_t range_odds = uint64_t{2} << random() % 16;
    for (const RowRange range : model) {
      if (range.size() < 300 && random() % range_odds != 0) {
        for (RowKey key = range.first; key <= range.last; ++key) keys.push_back(key);
        continue;
      }
      builder.AppendKeys(std::exchange(keys, {}));
      builder.AppendKey(range.first);
      if (range.size() > 1) builder.AppendRange(range.first + 1, range.last);
    }
    builder.AppendKeys(keys);
    ASSERT_TRUE(Holds(builder.Build().value(), model));
  });
}

TEST(SequentialBuilder, RefusesKeysThatDoNotAscend) {
  SequentialBuilder builder;
  builder.AppendKeys({5, 6, 6, 2});
  EXPECT_EQ(builder.Build().status().message(), "keys must ascend, but 6 came after 6");
  builder.AppendKeys({kMaxRowKey, kMaxRowKey + 1});
  EXPECT_TRUE(absl::IsOutOfRange(builder.Build().status()));
  builder.AppendKey(2);
  EXPECT_EQ(builder.Build()->ToString(), "{2}");
}

}  // namespace
}  // namespace tickset::test
