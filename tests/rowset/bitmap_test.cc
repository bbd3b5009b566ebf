#include "tickset/rowset/bitmap.h"

#include <map>
#include <vector>

#include "tickset/rowset/key_tally.h"
#include "tickset/rowset/two_bit_map.h"
#include "tickset/tests/rowset/model.h"

namespace tickset::test {
namespace {

uint64_t RandomSize(Prng& random) {
  constexpr uint64_t kSizes[] = {1, 63, 64, 65, 1000, 65535, 65536, 65537, 140'001};
  return kSizes[random() % std::size(kSizes)];
}

Bitmap BitmapOf(const Model& model, uint64_t size) {
  Bitmap bitmap = Bitmap::Make(size).value();
  for (const RowKey key : Build(model).keys()) bitmap.Set(key).IgnoreError();
  return bitmap;
}

TEST(Bitmap, MatchesTheModel) {
  ForEachSeed(100, [](Prng& random) {
    const uint64_t size = RandomSize(random);
    const Model all = {{0, size - 1}};
    const Model x = Intersect(RandomModel(random), all);
    const Model y = Intersect(RandomModel(random), all);
    const Bitmap a = BitmapOf(x, size);
    const Bitmap b = BitmapOf(y, size);
    const auto combined = [&](absl::Status (Bitmap::*op)(const Bitmap&)) {
      Bitmap copy = a;
      EXPECT_TRUE((copy.*op)(b).ok());
      return copy.ToRowSet();
    };
    ASSERT_TRUE(Holds(combined(&Bitmap::And), Intersect(x, y)));
    ASSERT_TRUE(Holds(combined(&Bitmap::Or), Unite(x, y)));
    ASSERT_TRUE(Holds(combined(&Bitmap::AndNot), Subtract(x, y)));
    ASSERT_TRUE(Holds(combined(&Bitmap::Xor), Subtract(Unite(x, y), Intersect(x, y))));

    const RowKey key = RandomKey(x, random) % size;
    ASSERT_EQ(a.Test(key).value(), !Intersect(x, {{key, key}}).empty());
    Bitmap rest = a;
    rest.Not();
    ASSERT_TRUE(rest.Clear(key).ok());
    const Model expected = Subtract(all, Unite(x, {{key, key}}));
    ASSERT_TRUE(Holds(rest.ToRowSet(), expected));
    ASSERT_EQ(rest.Count(), Size(expected));
  });
}

TEST(Bitmap, RefusesWhatIsOutOfRange) {
  Bitmap bitmap = Bitmap::Make(10).value();
  EXPECT_EQ(bitmap.Set(10).message(), "the value 10 is outside a bitmap of the values below 10");
  EXPECT_TRUE(absl::IsOutOfRange(bitmap.Clear(10)));
  EXPECT_TRUE(absl::IsOutOfRange(bitmap.Test(~uint64_t{0}).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(bitmap.Or(Bitmap::Make(11).value())));
  EXPECT_TRUE(absl::IsOutOfRange(Bitmap::Make(~uint64_t{0}).status()));
  Bitmap none = Bitmap::Make(0).value();
  none.Not();
  EXPECT_EQ(none.Count(), 0U);
}

TEST(TwoBitMap, MatchesACountOfEachValue) {
  ForEachSeed(50, [](Prng& random) {
    const uint64_t size = RandomSize(random);
    TwoBitMap map = TwoBitMap::Make(size).value();
    std::map<uint64_t, int> counts;
    for (uint64_t adds = random() % 20'000; adds > 0; --adds) {
      const uint64_t value = random() % size;
      ASSERT_TRUE(map.Add(value).ok());
      ++counts[value];
    }
    Model once;
    Model many;
    for (const auto& [value, count] : counts) {
      (count == 1 ? once : many).push_back({value, value});
      ASSERT_EQ(map.Get(value).value(), count == 1 ? Seen::kOnce : Seen::kMany);
    }
    once = Normalise(once);
    many = Normalise(many);
    const Model never = Subtract({{0, size - 1}}, Unite(once, many));
    for (const auto& [seen, model] :
         {std::pair(Seen::kNever, never), {Seen::kOnce, once}, {Seen::kMany, many}}) {
      ASSERT_TRUE(Holds(map.ToRowSet(seen), model));
      ASSERT_EQ(map.Count(seen), Size(model));
    }
  });
}

TEST(TwoBitMap, TakesTwoBitsAValue) {
  TwoBitMap map = TwoBitMap::Make(300'000'000).value();
  EXPECT_LT(map.MemoryBytes(), 75'000'100U);
  EXPECT_EQ(map.Get(299'999'999).value(), Seen::kNever);
  EXPECT_TRUE(absl::IsOutOfRange(map.Add(300'000'000)));
}

TEST(KeyTally, CountsAcrossTheChangeFromSparseToDense) {
  constexpr RowKey kDenseBase = (RowKey{1} << 40) - 300'000;  // The stretch spans two pages.
  Prng random(3);
  std::vector<RowKey> keys = {0, kMaxRowKey, 5, kMaxRowKey};
  std::vector<int> counts(1'000'000);
  for (int i = 0; i < 900'000; ++i) {
    keys.push_back(kDenseBase + random() % counts.size());
    ++counts[keys.back() - kDenseBase];
  }
  keys.push_back(5);
  Model once = {{0, 0}};
  Model many = {{5, 5}, {kMaxRowKey, kMaxRowKey}};
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) (counts[i] == 1 ? once : many).push_back({kDenseBase + i, kDenseBase + i});
  }
  once = Normalise(once);
  many = Normalise(many);
  for (const auto& [wanted, model] : {std::pair(Wanted::kOnce, once),
                                      {Wanted::kRepeated, many},
                                      {Wanted::kDistinct, Unite(once, many)}}) {
    KeyTally tally(wanted);
    ASSERT_TRUE(tally.Add(keys).ok());
    EXPECT_TRUE(absl::IsOutOfRange(tally.Add({1, kMaxRowKey + 1})));
    EXPECT_TRUE(Holds(tally.Finish(), model));
    EXPECT_TRUE(tally.Finish().empty());
  }
}

}  // namespace
}  // namespace tickset::test
