#include "tickset/tests/rowset/model.h"

#include <algorithm>

#include "hwy/targets.h"

namespace tickset::test {
namespace {

constexpr RowKey kBlock = 65536;

// Ranges up to `longest` long, with gaps up to `widest`, for as long as they fit.
void AddStretch(RowKey start, size_t count, uint64_t longest, uint64_t widest, Prng& random,
                std::vector<RowRange>& out) {
  for (size_t i = 0; i < count && start <= kMaxRowKey; ++i) {
    out.push_back({start, std::min(start + random() % longest, kMaxRowKey)});
    start = out.back().last + 2 + random() % widest;
  }
}

}  // namespace

Model Normalise(std::vector<RowRange> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](RowRange a, RowRange b) { return a.first < b.first; });
  Model model;
  for (const RowRange range : ranges) {
    if (!model.empty() && range.first <= model.back().last + 1) {
      model.back().last = std::max(model.back().last, range.last);
    } else {
      model.push_back(range);
    }
  }
  return model;
}

Model Combine(const Model& a, const Model& b, bool (*keep)(bool, bool)) {
  // Edge 2i opens range i and edge 2i + 1 closes it, so an odd count of edges passed means inside.
  const auto edge = [](const Model& model, size_t i) {
    if (i == 2 * model.size()) return ~RowKey{0};
    return i % 2 == 0 ? model[i / 2].first : model[i / 2].last + 1;
  };
  Model result;
  bool inside = false;
  for (size_t i = 0, j = 0; i < 2 * a.size() || j < 2 * b.size();) {
    const RowKey key = std::min(edge(a, i), edge(b, j));
    i += edge(a, i) == key;
    j += edge(b, j) == key;
    if (keep(i % 2 == 1, j % 2 == 1) == inside) continue;
    inside = !inside;
    if (inside) {
      result.push_back({key, key});
    } else {
      result.back().last = key - 1;
    }
  }
  return result;
}

Model Unite(const Model& a, const Model& b) {
  return Combine(a, b, [](bool x, bool y) { return x || y; });
}
Model Intersect(const Model& a, const Model& b) {
  return Combine(a, b, [](bool x, bool y) { return x && y; });
}
Model Subtract(const Model& a, const Model& b) {
  return Combine(a, b, [](bool x, bool y) { return x && !y; });
}

Model Shift(Model model, int64_t delta) {
  for (RowRange& range : model) range = {range.first + delta, range.last + delta};
  return model;
}

uint64_t Size(const Model& model) { return Rank(model, kMaxRowKey + 1); }

uint64_t Rank(const Model& model, RowKey key) {
  uint64_t rank = 0;
  for (const RowRange range : model) {
    if (range.first >= key) break;
    rank += std::min(range.last + 1, key) - range.first;
  }
  return rank;
}

std::optional<RowKey> Select(const Model& model, uint64_t position) {
  for (const RowRange range : model) {
    if (position < range.size()) return range.first + position;
    position -= range.size();
  }
  return std::nullopt;
}

Model RandomModel(Prng& random) {
  constexpr RowKey kAnchors[] = {0, 0, 0, (RowKey{1} << 32) - kBlock, kMaxRowKey + 1 - 3 * kBlock};
  std::vector<RowRange> ranges;
  for (uint64_t stretches = random() % 6; stretches > 0; --stretches) {
    const RowKey edge = kAnchors[random() % std::size(kAnchors)] + random() % 3 * kBlock;
    const RowKey offsets[] = {0, 1, kBlock - 1, kBlock - 1 - random() % 200, random() % kBlock};
    const RowKey start = edge + offsets[random() % std::size(offsets)];
    const auto add = [&](size_t count, uint64_t longest, uint64_t widest) {
      AddStretch(start, count, longest, widest, random, ranges);
    };
    switch (random() % 11) {
      case 0:
        add(1 + random() % 6, 2, 3);
        break;
      case 1:
        add(random() % 200, 1, 700);
        break;
      case 2:
        add(random() % 4000, 1, 60);
        break;
      case 3:
        add(4090 + random() % 12, 1, 10);
        break;  // Around the longest array.
      case 4:
        add(random() % 15000, 4, 8);
        break;
      case 5:
        add(1530 + random() % 12, 30, 20);
        break;  // Around the most runs.
      case 6:
        add(random() % 300, 1000, 500);
        break;
      case 7:
        add(1 + random() % 100, 4 * kBlock, 2 * kBlock);
        break;
      case 8:
        add(random() % 6000, 2, 3 * kBlock);
        break;  // Enough blocks for three levels.
      case 9:
        add(1, RowKey{1} << random() % 64, 1);
        break;
      default:
        ranges.push_back({edge, std::min(edge + (1 + random() % 3) * kBlock - 1, kMaxRowKey)});
    }
  }
  return Normalise(std::move(ranges));
}

RowKey RandomKey(const Model& model, Prng& random) {
  const RowRange range = model.empty() ? RowRange{0, kMaxRowKey} : model[random() % model.size()];
  const RowKey edges[] = {range.first, range.last, range.first / kBlock * kBlock,
                          range.last | (kBlock - 1), range.first + random() % range.size()};
  return (edges[random() % std::size(edges)] + random() % 3 - 1) & kMaxRowKey;
}

RowSet Build(const Model& model) { return RowSet::FromRanges(model).value(); }

testing::AssertionResult Holds(const RowSet& set, const Model& model) {
  if (const absl::Status status = set.Validate(); !status.ok())
    return testing::AssertionFailure() << status;
  size_t i = 0;
  for (const RowRange range : set.ranges()) {
    if (i == model.size()) return testing::AssertionFailure() << range << " is extra";
    if (range != model[i]) return testing::AssertionFailure() << range << " should be " << model[i];
    ++i;
  }
  if (i < model.size()) return testing::AssertionFailure() << model[i] << " is missing";
  if (set.size() != Size(model)) return testing::AssertionFailure() << "the size is " << set.size();
  return testing::AssertionSuccess();
}

void ForEachSeed(int seeds, const std::function<void(Prng&)>& property) {
  // The mask goes down one target at a time, and the best that is compiled in is chosen from it.
  std::vector<int64_t> masks;
  for (int64_t mask = hwy::SupportedTargets(); mask != 0; mask &= mask - 1) masks.push_back(mask);
  for (int seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    const int64_t mask = masks[seed % masks.size()];
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ", up to " << hwy::TargetName(mask & -mask));
    hwy::SetSupportedTargetsForTest(mask);
    Prng random(seed);
    property(random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tickset::test
