#include "tickset/rowset/bloom_filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"

#include "tickset/rowset/bitmap.h"

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1  // Its forced inlining does not compile under -Og.
#include "xxhash.h"

namespace tickset {
namespace {

constexpr int kLineLog2 = 9;
constexpr int kPageLog2 = 15;

// The false-positive rate when blocks of `bits` bits hold `load` strings on average. Their loads
// follow a Poisson distribution, and the crowded ones cost more than the others save.
double ExpectedRate(double load, double bits, int probes) {
  const double spread = 10 * std::sqrt(load) + 20;
  const int fewest = std::max(1, static_cast<int>(load - spread));
  double log_chance = -load;
  for (int strings = 1; strings < fewest; ++strings) log_chance += std::log(load / strings);
  double rate = 0;
  for (int strings = fewest; strings < load + spread; ++strings) {
    log_chance += std::log(load / strings);
    const double throws = static_cast<double>(strings) * probes;
    const double clear = std::pow(1 - 1 / bits, throws);
    // How full a block is varies even at one load. This is that variance, to second order.
    const double variance =
        clear / bits + (1 - 1 / bits) * std::pow(1 - 2 / bits, throws) - clear * clear;
    const double correction = 1 + probes * (probes - 1) / 2.0 * variance / std::pow(1 - clear, 2);
    rate += std::exp(log_chance) * std::pow(1 - clear, probes) * correction;
  }
  return rate;
}

absl::Status CheckRate(double rate, double lowest) {
  if (rate >= lowest && rate < 1) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a false-positive rate must be from ", lowest, " to below 1, not ", rate));
}

struct Layout {
  int block_log2 = 0;
  int probes = 0;
  double load = 0;  // Strings a block.
};

// The probes and the highest load that meet `rate` with blocks of one size.
Layout BestLayout(int block_log2, double rate) {
  const double bits = std::ldexp(1, block_log2);
  const int most_probes = static_cast<int>(std::ceil(-std::log2(rate)));
  Layout best;
  for (int probes = most_probes; probes >= 1; --probes) {
    double low = 0;
    double high = 8 * bits / probes;
    for (int step = 0; step < 20; ++step) {
      const double load = (low + high) / 2;
      (ExpectedRate(load, bits, probes) <= rate ? low : high) = load;
    }
    if (low < best.load) break;
    best = {block_log2, probes, low};
  }
  return best;
}

// The smallest blocks that need at most a quarter more memory than a filter without blocks.
Layout ChooseLayout(double rate) {
  const double ideal_bits = std::max(-std::log2(rate), 1.0) / std::numbers::ln2;
  for (int block_log2 = kLineLog2;; ++block_log2) {
    const Layout layout = BestLayout(block_log2, rate);
    if (block_log2 == kPageLog2 || std::ldexp(1, block_log2) <= 1.25 * ideal_bits * layout.load)
      return layout;
  }
}

}  // namespace

absl::StatusOr<BloomFilter> BloomFilter::Make(uint64_t count, double rate) {
  if (absl::Status status = CheckRate(rate, kMinRate); !status.ok()) return status;
  const Layout layout = ChooseLayout(rate);
  const double blocks = std::max(1.0, std::ceil(static_cast<double>(count) / layout.load));
  if (std::ldexp(blocks, layout.block_log2) > internal::kMaxBitmapSize) {
    return absl::OutOfRangeError(absl::StrCat("a Bloom filter for ", count,
                                              " strings at a rate of ", rate,
                                              " is over the limit of 8 GiB"));
  }
  return BloomFilter(static_cast<uint64_t>(blocks), layout.block_log2, layout.probes);
}

BloomFilter::BloomFilter(uint64_t blocks, int block_log2, int probes)
    : blocks_(blocks),
      block_log2_(block_log2),
      probes_(probes),
      words_((blocks << block_log2) / 64) {}

BloomFilter::Hash::Hash(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  block = hash.high64;
  bits = hash.low64;
}

template <typename Visit>
bool BloomFilter::Probe(Hash hash, Visit visit) const {
  const uint64_t start = absl::Uint128High64(absl::uint128(hash.block) * blocks_) << block_log2_;
  uint64_t state = hash.bits;
  for (int i = 0; i < probes_; ++i) {
    // Knuth's MMIX generator, whose top bits are the good ones.
    state = state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t bit = start + (state >> (64 - block_log2_));
    if (!visit(bit / 64, uint64_t{1} << (bit % 64))) return false;
  }
  return true;
}

bool BloomFilter::Insert(Hash hash) {
  uint64_t* words = words_.data();
  uint64_t fresh = 0;
  Probe(hash, [&](size_t word, uint64_t bit) {
    fresh |= bit & ~words[word];
    words[word] |= bit;
    return true;
  });
  return fresh != 0;
}

bool BloomFilter::MayContain(Hash hash) const {
  return Probe(hash, [words = words_.data()](size_t word, uint64_t bit) {
    return (words[word] & bit) != 0;
  });
}

absl::StatusOr<GrowingBloomFilter> GrowingBloomFilter::Make(double rate) {
  if (absl::Status status = CheckRate(rate, kMinRate); !status.ok()) return status;
  return GrowingBloomFilter(rate);
}

absl::StatusOr<bool> GrowingBloomFilter::Insert(std::string_view text) {
  constexpr uint64_t kFirstCount = 1 << 18;
  constexpr double kTightening = 0.8;
  const BloomFilter::Hash hash(text);
  if (std::ranges::any_of(filters_,
                          [&](const BloomFilter& filter) { return filter.MayContain(hash); }))
    return false;
  if (room_ == 0) {
    const uint64_t count = kFirstCount << filters_.size();
    const double share = (1 - kTightening) * std::pow(kTightening, filters_.size());
    absl::StatusOr<BloomFilter> next = BloomFilter::Make(count, rate_ * share);
    if (!next.ok()) return next.status();
    filters_.push_back(*std::move(next));
    room_ = count;
  }
  --room_;
  return filters_.back().Insert(hash);
}

}  // namespace tickset
