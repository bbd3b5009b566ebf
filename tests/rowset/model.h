#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "gtest/gtest.h"

#include "tickset/rowset/row_set.h"

namespace tickset::test {

using Prng = std::mt19937_64;

// A plain model of a RowSet: ascending ranges that never touch.
using Model = std::vector<RowRange>;

Model Normalise(std::vector<RowRange> ranges);
// The keys for which `keep(in a, in b)` holds.
Model Combine(const Model& a, const Model& b, bool (*keep)(bool, bool));
Model Unite(const Model& a, const Model& b);
Model Intersect(const Model& a, const Model& b);
Model Subtract(const Model& a, const Model& b);
Model Shift(Model model, int64_t delta);
uint64_t Size(const Model& model);
uint64_t Rank(const Model& model, RowKey key);
std::optional<RowKey> Select(const Model& model, uint64_t position);

// A mix of sparse, dense and run-heavy stretches around block edges, 2^32 and the top key.
Model RandomModel(Prng& random);
// A key at or beside an edge of one of the model's ranges, or of a block.
RowKey RandomKey(const Model& model, Prng& random);

RowSet Build(const Model& model);
// Whether `set` is valid and has exactly the model's ranges.
testing::AssertionResult Holds(const RowSet& set, const Model& model);

// Runs `property` for seeds 0 to `seeds` - 1, taking each SIMD target of this CPU in turn.
void ForEachSeed(int seeds, const std::function<void(Prng&)>& property);

}  // namespace tickset::test
