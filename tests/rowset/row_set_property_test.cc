#include <algorithm>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"

#include "tickset/rowset/row_set.h"
#include "tickset/rowset/shift_list.h"
#include "tickset/tests/rowset/model.h"

namespace tickset::test {
namespace {

constexpr int kSeeds = 200;

RowRange Single(RowKey key) { return {key, key}; }

RowRange RandomRange(const Model& model, Prng& random) {
  const RowKey a = RandomKey(model, random);
  const RowKey b = RandomKey(model, random);
  return {std::min(a, b), std::max(a, b)};
}

void CheckAlgebra(const RowSet& a, const Model& x, const RowSet& b, const Model& y) {
  const Model common = Intersect(x, y);
  ASSERT_TRUE(Holds(a | b, Unite(x, y)));
  ASSERT_TRUE(Holds(a & b, common));
  ASSERT_TRUE(Holds(a - b, Subtract(x, y)));
  ASSERT_TRUE(Holds(a ^ b, Combine(x, y, [](bool p, bool q) { return p != q; })));
  ASSERT_EQ(a.IntersectionSize(b), Size(common));
  ASSERT_EQ(a.Overlaps(b), !common.empty());
  ASSERT_EQ(a.IsSubsetOf(b), Size(common) == Size(x));
  ASSERT_TRUE(Holds(a, x) && Holds(b, y));
}

TEST(RowSetProperty, AlgebraMatchesTheModel) {
  ForEachSeed(3 * kSeeds, [](Prng& random) {
    const Model x = RandomModel(random);
    const Model y = RandomModel(random);
    const RowSet a = Build(x);
    const RowSet b = Build(y);
    CheckAlgebra(a, x, b, y);
    // These share nodes with their sources.
    CheckAlgebra(a - b, Subtract(x, y), a, x);
    CheckAlgebra(a | b, Unite(x, y), b, y);
  });
}

TEST(RowSetProperty, EqualSetsCompareAndHashAlikeWhateverTheirHistory) {
  ForEachSeed(kSeeds, [](Prng& random) {
    const Model model = RandomModel(random);
    const RowSet a = Build(model);
    const RowSet b = Build(RandomModel(random));
    RowSet again = (a & b) | (a - b);
    ASSERT_TRUE(again == a);
    ASSERT_EQ(absl::Hash<RowSet>()(again), absl::Hash<RowSet>()(a));
    again.Compact();
    ASSERT_TRUE(Holds(again, model));
    ASSERT_EQ(again.MemoryBytes(), a.MemoryBytes());
    ASSERT_FALSE((a ^ Build({{7, 7}})) == a);
  });
}

TEST(RowSetProperty, UnionOfManyMatchesTheModel) {
  ForEachSeed(kSeeds, [](Prng& random) {
    std::vector<RowSet> sets;
    Model all;
    for (uint64_t count = random() % 8; count > 0; --count) {
      const Model model = RandomModel(random);
      sets.insert(sets.end(), 1 + random() % 4 / 3, Build(model));
      all = Unite(all, model);
    }
    ASSERT_TRUE(Holds(RowSet::Union(sets), all));
  });
}

TEST(RowSetProperty, UnionOfManyThatOverlapHeavilyMatchesTheModel) {
  ForEachSeed(kSeeds / 5, [](Prng& random) {
    const uint64_t longest = uint64_t{4} << random() % 10;
    const uint64_t widest = uint64_t{1} << random() % 10;
    std::vector<RowSet> sets(3 + random() % 12);
    Model all;
    for (RowSet& set : sets) {
      Model model;
      for (RowKey key = random() % 3; key < 70'000;
           key = model.back().last + 2 + random() % widest) {
        model.push_back({key, key + random() % longest});
      }
      set = Build(model);
      all = Unite(all, model);
    }
    ASSERT_TRUE(Holds(RowSet::Union(sets), all));
  });
}

TEST(RowSetProperty, EditsInPlaceNeverChangeACopy) {
  ForEachSeed(kSeeds, [](Prng& random) {
    Model model = RandomModel(random);
    RowSet set = Build(model);
    std::vector<std::pair<RowSet, Model>> copies;
    for (int step = 0; step < 60; ++step) {
      if (random() % 10 == 0) copies.emplace_back(set, model);
      const RowKey key = RandomKey(model, random);
      const RowKey last = std::min(key + (random() >> (45 + random() % 19)), kMaxRowKey);
      const uint64_t choice = random() % 8;
      if (choice >= 6) {
        Model few;
        while (random() % 6 != 0) few = Unite(few, {Single(RandomKey(model, random))});
        choice == 6 ? set |= Build(few) : set -= Build(few);
        model = choice == 6 ? Unite(model, few) : Subtract(model, few);
      } else if (choice < 2) {
        ASSERT_TRUE(set.Insert(key).ok());
        model = Unite(model, {{key, key}});
      } else if (choice < 4) {
        set.Erase(key);
        model = Subtract(model, {{key, key}});
      } else if (choice == 4) {
        ASSERT_TRUE(set.InsertRange(key, last).ok());
        model = Unite(model, {{key, last}});
      } else {
        set.EraseRange(key, last);
        model = Subtract(model, {{key, last}});
      }
      ASSERT_TRUE(Holds(set, model));
    }
    for (const auto& [copy, was] : copies) ASSERT_TRUE(Holds(copy, was));
  });
}

TEST(RowSetProperty, LookUpsAndSlicesMatchTheModel) {
  ForEachSeed(kSeeds, [](Prng& random) {
    const Model model = RandomModel(random);
    const RowSet set = Build(model);
    ASSERT_EQ(set.first(), Select(model, 0));
    ASSERT_EQ(set.last(), Select(model, set.size() - 1));
    ASSERT_EQ(set.IsContiguous(), model.size() <= 1);
    for (int i = 0; i < 20; ++i) {
      const RowRange range = RandomRange(model, random);
      const uint64_t rank = Rank(model, range.first);
      const bool present = Select(model, rank) == range.first;
      ASSERT_EQ(set.Rank(range.first), rank);
      ASSERT_EQ(set.Select(rank), Select(model, rank));
      ASSERT_EQ(set.Contains(range.first), present);
      ASSERT_EQ(set.Find(range.first), present ? std::optional(rank) : std::nullopt);
      const Model slice = Intersect(model, {range});
      ASSERT_TRUE(Holds(set.SliceByKey(range.first, range.last), slice));
      ASSERT_TRUE(Holds(set.SliceByPosition(rank, Size(slice)), slice));
      ASSERT_EQ(set.ContainsRange(range.first, range.last), Size(slice) == range.size());
      ASSERT_EQ(set.OverlapsRange(range.first, range.last), !slice.empty());
    }
  });
}

TEST(RowSetProperty, InvertAndPickMatchTheModel) {
  ForEachSeed(kSeeds, [](Prng& random) {
    const Model model = RandomModel(random);
    const RowSet set = Build(model);
    Model part = Intersect(model, Subtract({RandomRange(model, random)}, RandomModel(random)));
    part.resize(std::min<size_t>(part.size(), 100));
    Model positions;
    Model from_end;
    for (const RowRange range : part) {
      const uint64_t rank = Rank(model, range.first);
      positions.push_back({rank, rank + range.size() - 1});
      from_end.push_back({set.size() - rank - range.size(), set.size() - rank - 1});
    }
    ASSERT_TRUE(Holds(set.Invert(Build(part)).value(), Normalise(positions)));
    ASSERT_TRUE(Holds(set.Pick(Build(positions)), part));
    ASSERT_TRUE(Holds(set.PickFromEnd(Build(from_end)), part));
  });
}

// Seeks and reads in chunks of random sizes. `forward` says which way `Reader` goes.
template <typename Reader>
void CheckReader(const Model& model, bool forward, Prng& random) {
  Reader reader(Build(model));
  Model rest = model;
  for (int step = 0; step < 8; ++step) {
    if (random() % 3 == 0) {
      const RowKey key = RandomKey(model, random);
      reader.Seek(key);
      rest = Intersect(rest, {forward ? RowRange{key, kMaxRowKey} : RowRange{0, key}});
    }
    ASSERT_EQ(reader.done(), rest.empty());
    std::vector<typename Reader::Item> chunk(random() % (size_t{2} << random() % 12));
    const size_t read = reader.Read(absl::MakeSpan(chunk));
    if (forward) std::ranges::reverse(rest);
    for (size_t i = 0; i < read; ++i) {
      ASSERT_FALSE(rest.empty());
      RowRange& next = rest.back();
      if constexpr (std::is_same_v<typename Reader::Item, RowRange>) {
        ASSERT_EQ(chunk[i], next);
        rest.pop_back();
      } else {
        ASSERT_EQ(chunk[i], forward ? next.first++ : next.last--);
        if (next.size() == 0) rest.pop_back();
      }
    }
    if (forward) std::ranges::reverse(rest);
    ASSERT_TRUE(read == chunk.size() || rest.empty());
  }
}

TEST(RowSetProperty, ReadersMatchTheModel) {
  ForEachSeed(kSeeds, [](Prng& random) {
    const Model model = RandomModel(random);
    CheckReader<KeyReader>(model, true, random);
    CheckReader<RangeReader>(model, true, random);
    CheckReader<ReverseKeyReader>(model, false, random);
    CheckReader<ReverseRangeReader>(model, false, random);
  });
}

int64_t RandomDelta(Prng& random) {
  const auto size = static_cast<int64_t>(random() >> (random() % 2 == 0 ? 46 + random() % 18 : 20));
  const int64_t unit = random() % 4 == 0 ? int64_t{1} << random() % 17 : 1;
  return (size + 1) * unit * (random() % 2 == 0 ? 1 : -1);
}

TEST(RowSetProperty, ShiftedMatchesTheModel) {
  ForEachSeed(2 * kSeeds, [](Prng& random) {
    const int64_t delta = RandomDelta(random);
    const Model model = RandomModel(random);
    const Model fitting = Intersect(model, {delta < 0 ? RowRange{RowKey(-delta), kMaxRowKey}
                                                      : RowRange{0, kMaxRowKey - delta}});
    ASSERT_EQ(Build(model).Shifted(delta).ok(), Size(fitting) == Size(model));
    ASSERT_TRUE(Holds(Build(fitting).Shifted(delta).value(), Shift(fitting, delta)));
  });
}

TEST(ShiftListProperty, AppliesExactlyWhenRowsKeepTheirOrder) {
  int applied = 0;
  int refused = 0;
  ForEachSeed(4 * kSeeds, [&](Prng& random) {
    Model model = RandomModel(random);
    std::vector<RowKey> edges(2 + random() % 3 * 2);
    for (RowKey& edge : edges) edge = RandomKey(model, random);
    std::ranges::sort(edges);
    std::vector<RowShift> shifts;
    for (size_t i = 0; i < edges.size(); i += 2)
      shifts.push_back({edges[i], edges[i + 1], RandomDelta(random)});
    const absl::StatusOr<ShiftList> list = ShiftList::Make(shifts);
    if (!list.ok()) return;

    Model sources;
    Model destinations;
    for (const RowShift shift : shifts) {
      sources.push_back({shift.first, shift.last});
      destinations.push_back({shift.first + shift.delta, shift.last + shift.delta});
    }
    const Model overwritten = Subtract(Normalise(destinations), Normalise(sources));
    const bool made_room = random() % 2 == 0;
    if (made_room) model = Subtract(model, overwritten);

    // Each row, in its old order, at its new key.
    Model moved;
    const auto keep = [&](const Model& rows) {
      moved.insert(moved.end(), rows.begin(), rows.end());
    };
    Model rest = model;
    for (const RowShift shift : shifts) {
      keep(Subtract(rest, {{shift.first, kMaxRowKey}}));
      keep(Shift(Intersect(rest, {{shift.first, shift.last}}), shift.delta));
      rest = Subtract(rest, {{0, shift.last}});
    }
    keep(rest);
    const bool ordered = std::ranges::adjacent_find(moved, [](RowRange a, RowRange b) {
                           return a.last >= b.first;
                         }) == moved.end();

    const absl::StatusOr<RowSet> after = list->Apply(Build(model));
    ASSERT_EQ(after.ok(), ordered) << after.status();
    ++(ordered ? applied : refused);
    if (ordered) {
      ASSERT_TRUE(Holds(*after, Normalise(moved)));
    }
    if (ordered && made_room) {
      ASSERT_TRUE(Holds(list->Undo(*after).value(), model));
    }
  });
  EXPECT_GT(applied, 50);
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace tickset::test
