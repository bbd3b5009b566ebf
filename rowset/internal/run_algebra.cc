#include "tickset/rowset/internal/run_algebra.h"

#include <algorithm>

namespace tickset::internal {
namespace {

// The first item from `from` that ends at or above `value`. It strides first, so a long skip takes
// few steps and a short one costs little more than a scan.
template <typename Item>
const Item* SkipBelow(const Item* from, const Item* end, uint32_t value) {
  constexpr ptrdiff_t kStride = 16;
  while (end - from > kStride && AsRun(from[kStride]).last < value) from += kStride;
  while (from != end && AsRun(*from).last < value) ++from;
  return from;
}

}  // namespace

size_t UniteRuns(absl::Span<const Run> runs, const Block& other, Run* out) {
  return VisitItems(other, [=](auto items) {
    const Run* run = runs.begin();
    const auto* item = items.begin();
    RunJoiner joiner(run->first < AsRun(*item).first ? *run : AsRun(*item), out);
    while (run != runs.end() && item != items.end()) {
      if (run->first < AsRun(*item).first) {
        joiner.Add(*run++);
      } else {
        joiner.Add(AsRun(*item++));
      }
    }
    while (run != runs.end()) joiner.Add(*run++);
    while (item != items.end()) joiner.Add(AsRun(*item++));
    return joiner.Finish();
  });
}

size_t SubtractFromRuns(absl::Span<const Run> runs, const Block& other, Run* out) {
  return VisitItems(other, [=](auto holes) {
    Run* end = out;
    const auto* hole = holes.begin();
    for (const Run* run = runs.begin(); run != runs.end();) {
      hole = SkipBelow(hole, holes.end(), run->first);
      if (hole == holes.end()) return static_cast<size_t>(std::copy(run, runs.end(), end) - out);
      if (run->last < AsRun(*hole).first) {
        do {
          *end++ = *run++;
        } while (run != runs.end() && run->last < AsRun(*hole).first);
        continue;
      }
      uint32_t first = run->first;
      for (; hole != holes.end() && AsRun(*hole).first <= run->last; ++hole) {
        const Run cut = AsRun(*hole);
        if (cut.first > first) *end++ = {ValueOf(first), ValueOf(cut.first - 1)};
        first = cut.last + 1;
        if (cut.last > run->last) break;  // It may cut the next run too.
      }
      if (first <= run->last) *end++ = {ValueOf(first), run->last};
      ++run;
    }
    return static_cast<size_t>(end - out);
  });
}

size_t IntersectRuns(absl::Span<const Run> left, absl::Span<const Run> right, Run* out) {
  size_t n = 0;
  const Run* a = left.begin();
  const Run* b = right.begin();
  while (a != left.end() && b != right.end()) {
    if (a->last < b->first) {
      a = SkipBelow(a + 1, left.end(), b->first);
    } else if (b->last < a->first) {
      b = SkipBelow(b + 1, right.end(), a->first);
    } else {
      out[n++] = {std::max(a->first, b->first), std::min(a->last, b->last)};
      ++(a->last < b->last ? a : b);
    }
  }
  return n;
}

size_t FilterByRuns(absl::Span<const uint16_t> values, absl::Span<const Run> runs, bool keep_inside,
                    uint16_t* out) {
  uint16_t* end = out;
  const uint16_t* value = values.begin();
  const uint16_t* outside = value;  // Where the stretch of values outside all runs began.
  for (const Run* run = runs.begin(); value != values.end();) {
    run = SkipBelow(run, runs.end(), *value);
    if (run == runs.end()) break;
    const uint16_t* inside = SkipBelow(value, values.end(), run->first);
    value = SkipBelow(inside, values.end(), run->last + 1);
    if (inside == value) continue;
    end = keep_inside ? std::copy(inside, value, end) : std::copy(outside, inside, end);
    outside = value;
  }
  return (keep_inside ? end : std::copy(outside, values.end(), end)) - out;
}

}  // namespace tickset::internal
