#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

// The keys of the builder grid, from arithmetic that is easy to repeat in another language.
namespace tickset::bench {

// Steele, Lea and Flood's SplitMix64.
class SplitMix {
 public:
  explicit SplitMix(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  // From 0 to below 1.
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  uint64_t Below(uint64_t limit) {
    return static_cast<uint64_t>(Fraction() * static_cast<double>(limit));
  }

 private:
  uint64_t state_;
};

enum class Pattern { kUniform, kZipf, kClustered };

// Cycles take consecutive slices of a pool this long, and start again at its end.
inline constexpr size_t kPoolKeys = 4'000'000;

inline std::vector<uint32_t> MakeKeyPool(uint32_t slots, Pattern pattern) {
  constexpr uint32_t kCluster = 64;
  SplitMix random(1);
  std::vector<uint32_t> keys(kPoolKeys);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (pattern == Pattern::kUniform) {
      keys[i] = random.Below(slots);
    } else if (pattern == Pattern::kZipf) {
      keys[i] = static_cast<uint32_t>(std::pow(slots + 1.0, random.Fraction())) - 1;
    } else {
      keys[i] = i % kCluster == 0 ? random.Below(slots - kCluster + 1) : keys[i - 1] + 1;
    }
  }
  return keys;
}

}  // namespace tickset::bench
