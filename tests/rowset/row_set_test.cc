#include "tickset/rowset/row_set.h"

#include <iterator>
#include <limits>
#include <ranges>
#include <string>
#include <vector>

#include "tickset/rowset/bitmap_random_builder.h"
#include "tickset/rowset/shift_list.h"
#include "tickset/rowset/tracking_row_set.h"
#include "tickset/tests/rowset/model.h"

namespace tickset::test {
namespace {

constexpr RowKey k2To32 = RowKey{1} << 32;

static_assert(std::ranges::forward_range<decltype(RowSet().ranges())>);

RowSet Keys(const std::vector<RowKey>& keys) { return RowSet::FromKeys(keys).value(); }

// Each key below `size` with a chance of one half.
RowSet HalfOf(uint32_t size) {
  Prng random(1);
  BitmapRandomBuilder builder(size);
  for (uint32_t base = 0; base < size; base += 64) {
    for (uint64_t bits = random(); bits != 0; bits &= bits - 1)
      builder.AddKey(base + __builtin_ctzll(bits));
  }
  return builder.Build().value();
}

TEST(RowSet, EmptySetHasNoAnswers) {
  const RowSet set;
  EXPECT_EQ(set.first(), std::nullopt);
  EXPECT_EQ(set.last(), std::nullopt);
  EXPECT_EQ(set.Select(0), std::nullopt);
  EXPECT_EQ(set.Rank(5), 0U);
  EXPECT_TRUE(set.IsFlat());
  EXPECT_TRUE(set.ranges().empty());
  EXPECT_EQ(set, RowSet::Flat(0));
  EXPECT_EQ(set.MemoryBytes(), sizeof(RowSet));
}

TEST(RowSet, RefusesNonsense) {
  EXPECT_TRUE(absl::IsInvalidArgument(RowSet::FromRange(5, 4).status()));
  EXPECT_TRUE(absl::IsOutOfRange(RowSet::FromRange(0, kMaxRowKey + 1).status()));
  EXPECT_TRUE(absl::IsOutOfRange(RowSet::FromKeys({1, ~RowKey{0}}).status()));
  RowSet set = Keys({1, 5});
  EXPECT_TRUE(absl::IsOutOfRange(set.Insert(kMaxRowKey + 1)));
  EXPECT_TRUE(absl::IsInvalidArgument(set.InsertRange(9, 8)));
  EXPECT_TRUE(absl::IsInvalidArgument(set.Update(Keys({2, 5}), Keys({5}))));
  EXPECT_TRUE(absl::IsNotFound(set.Invert(Keys({1, 2})).status()));
  EXPECT_TRUE(absl::IsOutOfRange(set.SelectEach({0, 2}).status()));
  EXPECT_TRUE(absl::IsOutOfRange(set.Shifted(std::numeric_limits<int64_t>::min()).status()));
  EXPECT_EQ(set.ToString(), "{1, 5}");
}

TEST(RowSet, HoldsEveryKey) {
  const RowSet all = RowSet::Flat(~uint64_t{0});
  EXPECT_EQ(all.size(), kMaxRowKey + 1);
  EXPECT_EQ(all.last(), kMaxRowKey);
  EXPECT_EQ(all.Rank(~RowKey{0}), all.size());
  EXPECT_FALSE(all.Contains(kMaxRowKey + 1));
  EXPECT_FALSE(all.ContainsRange(0, ~RowKey{0}));
  EXPECT_EQ(all.SliceByKey(0, ~RowKey{0}), all);
  EXPECT_EQ(all.SliceByPosition(kMaxRowKey, ~uint64_t{0}), Keys({kMaxRowKey}));
  EXPECT_EQ(*all.reverse_ranges().begin(), (RowRange{0, kMaxRowKey}));
}

TEST(RowSet, BulkLookUpsKeepTheOrderOfTheirArguments) {
  const RowSet set = Keys({10, 20, 30});
  EXPECT_EQ(set.RankEach({31, 10, 15}), (std::vector<uint64_t>{3, 0, 1}));
  EXPECT_EQ(set.SelectEach({2, 0, 2}).value(), (std::vector<RowKey>{30, 10, 30}));
  EXPECT_EQ(set.Pick(Keys({1, 7})), Keys({20}));
  EXPECT_EQ(set.PickFromEnd(Keys({0, 7})), Keys({30}));
}

TEST(RowSet, ExtractAndUpdate) {
  RowSet set = Keys({1, 2, 3, 9});
  EXPECT_EQ(set.Extract(Keys({2, 8})), Keys({2}));
  EXPECT_TRUE(set.Update(Keys({4}), Keys({1})).ok());
  EXPECT_EQ(set.ToString(), "{3-4, 9}");
}

TEST(RowSet, ArgumentsMayAliasTheSet) {
  const RowSet original = Keys({1, 70000, k2To32});
  RowSet set = original;
  const RowSet& alias = set;
  EXPECT_EQ(set |= alias, original);
  EXPECT_EQ(set &= alias, original);
  EXPECT_TRUE(set.Update(alias, {}).ok());
  EXPECT_EQ(set.Extract(alias), original);
  EXPECT_TRUE(set.empty());
  set = original;
  EXPECT_TRUE((set ^= alias).empty());
}

TEST(RowSet, SharedStorageIsNeverChanged) {
  const RowSet b = Keys({100, 200000});
  const RowSet c = b;  // NOLINT(performance-unnecessary-copy-initialization)
  RowSet a;
  const RowSet& alias = a;
  a |= b;
  a.Erase(100);
  a -= alias;
  EXPECT_TRUE(a.empty());
  EXPECT_EQ(b.ToString(), "{100, 200000}");
  EXPECT_EQ(c.ToString(), "{100, 200000}");
}

TEST(RowSet, AViewOutlivesItsSet) {
  const auto keys = Keys({3, 4, 8}).reverse_keys();
  EXPECT_EQ(std::vector<RowKey>(keys.begin(), keys.end()), (std::vector<RowKey>{8, 4, 3}));
}

TEST(RowSet, RangesDoNotBreakAtBlockEdges) {
  RowSet set;
  ASSERT_TRUE(set.InsertRange(k2To32 - 2, k2To32 + 1).ok());
  EXPECT_EQ(set.ToString(), "{4294967294-4294967297}");
  set.EraseRange(k2To32 - 1, k2To32);
  EXPECT_EQ(set.ToString(), "{4294967294, 4294967297}");
}

TEST(RowSet, ABlockPassesThroughEveryFormOneKeyAtATime) {
  RowSet set;
  for (RowKey i = 0; i < 65536; ++i) ASSERT_TRUE(set.Insert(i * 40503 % 65536).ok());
  EXPECT_TRUE(Holds(set, {{0, 65535}}));
  EXPECT_LT(set.MemoryBytes(), 100U);
  for (RowKey i = 1; i < 65536; ++i) set.Erase(i * 40503 % 65536);
  EXPECT_TRUE(Holds(set, {{0, 0}}));
  EXPECT_LT(set.MemoryBytes(), 100U);
}

TEST(RowSetCost, ALongRangeIsTiny) {
  EXPECT_LT(RowSet::FromRange(0, RowKey{1} << 62)->MemoryBytes(), 100U);
  EXPECT_LT(RowSet::FromRange(3, kMaxRowKey - 3)->MemoryBytes(), 120U);
}

TEST(RowSetCost, DenseKeysTakeAboutOneBitEach) {
  constexpr uint32_t kSize = 10'000'000;
  EXPECT_LT(HalfOf(kSize).MemoryBytes() * 8.0 / kSize, 1.03);
}

int CountUnsharedLeaves(const RowSet& before, const RowSet& after) {
  int count = 0;
  for (internal::Cursor cursor(after.root().get()); !cursor.done(); cursor.NextLeaf()) {
    count += &internal::Cursor(before.root().get(), cursor.id()).leaf() != &cursor.leaf();
  }
  return count;
}

TEST(RowSetCost, ASmallChangeToACopyRewritesOnlyItsLeaves) {
  const RowSet big = HalfOf(4'000'000);
  EXPECT_EQ(CountUnsharedLeaves(big, big ^ Keys({5, 2'000'000, 3'999'999})), 3);
  RowSet edited = big;
  edited.Erase(*big.Select(1'000'000));
  EXPECT_EQ(CountUnsharedLeaves(big, edited), 1);
}

TEST(RowSetCost, MemoryFollowsLiveKeysUnderChurn) {
  Prng random(2);
  RowSet set;
  for (int i = 0; i < 20'000; ++i) ASSERT_TRUE(set.Insert(random() >> 20).ok());
  while (set.size() > 200) set.Erase(*set.Select(random() % set.size()));
  RowSet fresh = set;
  fresh.Compact();
  EXPECT_TRUE(set.Validate().ok());
  EXPECT_LT(set.MemoryBytes(), 3 * fresh.MemoryBytes());
}

TEST(RowSet, ValidateGivesItsReason) {
  const internal::Entry entry = {2, static_cast<uint64_t>(internal::BlockKind::kArray), 1, 2};
  const uint16_t values[] = {9, 5};
  EXPECT_EQ(RowSet(internal::Leaf::Make({&entry, 1}, values)).Validate().message(),
            "an array does not ascend, in the node from key 65536");
}

TEST(ShiftList, RefusesMalformedLists) {
  const auto reason = [](std::vector<RowShift> shifts) {
    return std::string(ShiftList::Make(std::move(shifts)).status().message());
  };
  EXPECT_EQ(reason({{1, 5, -2}}), "the shift of [1, 5] by -2 goes below zero");
  EXPECT_TRUE(reason({{0, kMaxRowKey, 1}}).ends_with("goes above the largest row key"));
  EXPECT_TRUE(reason({{5, 4, 1}}).ends_with("has no valid range"));
  EXPECT_TRUE(reason({{1, 5, 0}}).ends_with("moves nothing"));
  EXPECT_TRUE(reason({{1, 5, 1}, {5, 9, 9}}).ends_with("does not start after the one before it"));
  EXPECT_TRUE(reason({{1, 5, 3}, {9, 9, -1}}).ends_with("does not land after the one before it"));
}

TEST(ShiftList, MovesRowsBothWays) {
  const ShiftList list = ShiftList::Make({{10, 12, -5}, {20, 29, 2}}).value();
  const RowSet before = Keys({1, 10, 12, 15, 20, 29, 40});
  const RowSet after = Keys({1, 5, 7, 15, 22, 31, 40});
  EXPECT_EQ(list.Apply(before).value(), after);
  EXPECT_EQ(list.Undo(after).value(), before);
  EXPECT_FALSE(list.Apply(Keys({29, 30})).ok());
  EXPECT_FALSE(list.Apply(Keys({29, 31})).ok());
}

TEST(TrackingRowSet, KeepsTheStartOfTheTick) {
  TrackingRowSet rows(Keys({1, 2}));
  rows.current().Erase(1);
  rows.current() |= Keys({7});
  EXPECT_EQ(rows.previous(), Keys({1, 2}));
  EXPECT_EQ(rows.Added(), Keys({7}));
  EXPECT_EQ(rows.Removed(), Keys({1}));
  rows.StartTick();
  EXPECT_EQ(rows.previous(), Keys({2, 7}));
  EXPECT_TRUE(rows.Added().empty());
}

}  // namespace
}  // namespace tickset::test
