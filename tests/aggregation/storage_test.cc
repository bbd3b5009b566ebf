// The containers at sizes where they split and merge, and the exact sums at the edges of double.
#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "tickset/aggregation/exact/exact_sum.h"
#include "tickset/aggregation/storage/hash_index.h"
#include "tickset/aggregation/storage/multiset.h"
#include "tickset/engine/verify/recompute.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

TEST(HashIndex, FindsEverySlotAsItGrowsAndShrinks) {
  Random random(1);
  StorageEvents events;
  HashIndex index(events);
  std::vector<uint64_t> hashes(100'000);
  // Some share a bucket, to run its overflow count into the ceiling.
  for (uint64_t& hash : hashes)
    hash = random.Bits() & (random.OneIn(10) ? ~(uint64_t{1023} << 32) : ~uint64_t{0});
  const auto has = [&](Slot slot) {
    return index.Find(hashes[slot], [=](Slot found) { return found == slot; }) == slot;
  };
  for (int round = 0; round < 2; ++round) {
    for (Slot slot = 0; slot < hashes.size(); ++slot) index.Insert(hashes[slot], slot);
    const size_t full = index.MemoryBytes();
    for (Slot slot = 0; slot < hashes.size(); ++slot) {
      ASSERT_TRUE(has(slot));
      index.Erase({hashes[slot]}, &slot);
      ASSERT_FALSE(has(slot));
    }
    EXPECT_LT(index.MemoryBytes(), full);
  }
  EXPECT_EQ(events.index_merges, events.index_splits);
  EXPECT_GT(events.index_splits, 40);
}

// Among this many keys, some always share all the hash bits that the index stores.
TEST(KeyIndex, TellsApartKeysWhoseHashesCollide) {
  std::vector<int64_t> keys(4'000'000);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<int64_t>(i << 20);
  const ArrayColumn column(TypeId::kInt64, keys);
  const auto group_by = GroupBy::Make({{{"key"}}}, {{"key"}}).value();
  ASSERT_OK(group_by->Apply({.added = RowSet::Flat(keys.size())}, {&column}, {}));
  EXPECT_EQ(group_by->rows().size(), keys.size());
  ASSERT_OK(group_by->Apply({.removed = RowSet::Flat(keys.size())}, {}, {&column}));
  EXPECT_TRUE(group_by->rows().empty());
}

TEST(Multiset, AgreesWithASortedList) {
  ForEachSeed(3, [](Random& random) {
    const uint64_t variety = random.OneOf<uint64_t>({3000, 20'000, 1'000'000});
    Multiset<int64_t> set;
    std::vector<int64_t> model;
    const auto check = [&] {
      std::vector<int64_t> sorted = model;
      std::sort(sorted.begin(), sorted.end());
      ASSERT_EQ(set.size(), sorted.size());
      ASSERT_EQ(set.distinct(), std::set(sorted.begin(), sorted.end()).size());
      for (size_t i = 0; i < sorted.size(); i += 7) ASSERT_EQ(set.Select(i), sorted[i]);
      if (sorted.empty()) return;
      ASSERT_EQ(set.least(), sorted.front());
      ASSERT_EQ(set.greatest(), sorted.back());
    };
    for (const size_t target : {15'000, 200, 8000, 0}) {
      while (model.size() != target) {
        if (model.empty() || (model.size() < target) != random.OneIn(5)) {
          set.Add(model.emplace_back(2 * random.Below(variety)));
          continue;
        }
        std::swap(model[random.Below(model.size())], model.back());
        ASSERT_FALSE(set.Remove(model.back() + 1));
        ASSERT_TRUE(set.Remove(model.back()));
        model.pop_back();
      }
      check();
    }
    EXPECT_LT(set.HeapBytes(), 200);
  });
}

double Sum(const std::vector<double>& values) {
  ExactSum<2> sum;
  for (const double value : values) sum.Add(value, 1);
  return sum.Round();
}

TEST(ExactSum, RoundsOnceToNearestEven) {
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(Sum({1, 0x1p-53}), 1);
  EXPECT_EQ(Sum({1, 0x1p-53, Limits::denorm_min()}), 1 + 0x1p-52);
  EXPECT_EQ(Sum({1 + 0x1p-52, 0x1p-53}), 1 + 0x1p-51);
  EXPECT_EQ(Sum({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(Sum({Limits::max(), 0x1p970}), Limits::infinity());
  EXPECT_EQ(Sum({Limits::max(), 0x1p970, -Limits::denorm_min()}), Limits::max());
  EXPECT_EQ(Sum({Limits::min(), -Limits::denorm_min()}), Limits::min() - Limits::denorm_min());
  EXPECT_FALSE(std::signbit(Sum({-0.0})));
}

// Each case stays in a band of exponents, so that windows fill, slide and overflow.
TEST(ExactSum, AgreesWithBigIntegersInEveryBandOfExponents) {
  const TableShape shape{{{"x", TypeId::kDouble}, {"y", TypeId::kDouble}}};
  GroupBySpec spec{{}, {{"wsum", "wsum", {"x", "y"}}, {"wavg", "wavg", {"x", "y"}}}};
  for (const char* name : {"sum", "avg", "var", "std"})
    spec.aggregates.push_back({name, name, {"x"}});
  ForEachSeed(150, [&](Random& random) {
    const int lowest = random.OneOf<int>({-1130, -600, -130, -80, -16, 0, 450, 900});
    const uint64_t band =
        random.OneOf<uint64_t>({1, 3, 40, 70, static_cast<uint64_t>(970 - lowest) / 2});
    const double sign = random.OneOf<double>({1, -1, 0});
    const auto next = [&] {
      const auto mantissa = static_cast<double>(random.Bits() >> 11);
      return std::ldexp(mantissa, lowest + static_cast<int>(random.Below(band))) *
             (sign != 0 ? sign : random.OneOf<double>({1, -1}));
    };
    std::vector<Row> rows(random.OneIn(15) ? 20'000 : 30);
    for (Row& row : rows) row = {next(), next()};
    const auto group_by = GroupBy::Make(shape, spec).value();
    const std::vector<Row> leaving(rows.begin() + rows.size() / 3, rows.end());
    ASSERT_OK(group_by->ApplySigned(Rows(shape.schema, rows), Rows(shape.schema, leaving)));
    rows.resize(rows.size() / 3);
    ASSERT_OK(verify::Compare(group_by->schema(), 0, verify::Recompute(shape, spec, rows).value(),
                              Sorted(*group_by)));
  });
}

}  // namespace
}  // namespace tickset::test
