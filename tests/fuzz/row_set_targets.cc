#include <algorithm>

#include "tickset/rowset/roaring.h"
#include "tickset/tests/fuzz/targets.h"
#include "tickset/tests/rowset/model.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

struct ModelledSet {
  RowSet set;
  Model model;
};

RowKey KeyNearAnEdge(Random& random) {
  const auto base =
      random.OneOf<RowKey>({0, 0, 0, (RowKey{1} << 32) - 70'000, kMaxRowKey - 200'000});
  const uint64_t offset = random.Below(3) << 16 | random.Below(random.OneIn(2) ? 4 : 1 << 16);
  return base + offset;
}

// Evenly spaced runs, which can be dense enough for a bitmap or span enough blocks for a tree.
Model Comb(Random& random) {
  const auto step = random.OneOf<uint64_t>({2, 3, 16, 700, 65'536, 100'000});
  const uint64_t length = 1 + random.Below(step - 1);
  Model comb;
  RowKey first = KeyNearAnEdge(random);
  for (auto teeth = random.OneOf<int>({3, 70, 300, 4'200}); teeth > 0; --teeth, first += step) {
    if (first + length <= kMaxRowKey) comb.push_back({first, first + length - 1});
  }
  return comb;
}

// The two may be one.
void ChangeSet(Random& random, ModelledSet& a, const ModelledSet& b) {
  const RowKey key = KeyNearAnEdge(random);
  const auto [first, last] = std::minmax({key, KeyNearAnEdge(random)});
  switch (random.Below(13)) {
    case 0:
      a.model = Comb(random);
      a.set = Build(a.model);
      return;
    case 1:
      a.model = Unite(a.model, {{key, key}});
      ASSERT_OK(a.set.Insert(key));
      return;
    case 2:
      a.model = Subtract(a.model, {{key, key}});
      return a.set.Erase(key);
    case 3:
      a.model = Unite(a.model, {{first, last}});
      ASSERT_OK(a.set.InsertRange(first, last));
      return;
    case 4:
      a.model = Subtract(a.model, {{first, last}});
      return a.set.EraseRange(first, last);
    case 5:
      a.model = Unite(a.model, b.model);
      a.set |= b.set;
      return;
    case 6:
      a.model = Subtract(a.model, b.model);
      a.set -= b.set;
      return;
    case 7:
      a.model = Intersect(a.model, b.model);
      a.set &= b.set;
      return;
    case 8:
      a.model = Combine(a.model, b.model, [](bool p, bool q) { return p != q; });
      a.set ^= b.set;
      return;
    case 9:
      a = {b.set.SliceByKey(first, last), Intersect(b.model, {{first, last}})};
      return;
    case 10:
      if (const int64_t delta = key % 200'000 - 100'000; b.set.Shifted(delta).ok()) {
        a = {*b.set.Shifted(delta), Shift(b.model, delta)};
      }
      return;
    case 11:
      a = {RowSet::Union({a.set, b.set, a.set}), Unite(a.model, b.model)};
      return;
    default:
      ASSERT_EQ(a.set.Rank(key), Rank(a.model, key));
      ASSERT_EQ(a.set.Select(key), Select(a.model, key));
      ASSERT_EQ(a.set.IntersectionSize(b.set), Size(Intersect(a.model, b.model)));
      return a.set.Compact();
  }
}

}  // namespace

void FuzzRowSet(std::string_view input) {
  Random random(input);
  ModelledSet sets[3];
  for (size_t step = 0; step <= std::min<size_t>(input.size() / 10, 24); ++step) {
    ModelledSet& changed = sets[random.Below(3)];
    ChangeSet(random, changed, sets[random.Below(3)]);
    ASSERT_TRUE(Holds(changed.set, changed.model));
  }
  // Sets share nodes, so a change to one could have damaged another.
  for (const auto& [set, model] : sets) ASSERT_TRUE(Holds(set, model));
}

void FuzzRoaring(std::string_view input) {
  for (const absl::StatusOr<RowSet>& set : {FromRoaring(input), FromRoaringBase64(input)}) {
    if (!set.ok()) continue;
    ASSERT_OK(set->Validate());
    const std::string text = ToRoaringBase64(*set, NarrowestRoaringWidth(*set)).value();
    ASSERT_TRUE(FromRoaringBase64(text).value() == *set);
  }
}

}  // namespace tickset::test
