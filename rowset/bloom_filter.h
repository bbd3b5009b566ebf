#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/rowset/internal/zeroed_words.h"

namespace tickset {

// A set of strings that may wrongly say "yes", but never wrongly says "no". It is in the optional
// target tickset::bloom. All the bits of a string lie in one block: a cache line, or up to a page
// where the rate is so low that lines would waste memory. The hash is XXH3, so answers are the same
// on every run and machine. Const calls may run concurrently.
class BloomFilter {
 public:
  static constexpr double kMinRate = 1e-12;

  // The smallest filter whose false-positive rate is at most `rate` once it holds `count` strings.
  // InvalidArgument unless `rate` is from kMinRate to below 1, and OutOfRange above 8 GiB.
  static absl::StatusOr<BloomFilter> Make(uint64_t count, double rate);

  // A string's hash, for asking several filters about it.
  struct Hash {
    explicit Hash(std::string_view text);
    uint64_t block;
    uint64_t bits;
  };

  // Returns whether `text` was new. A false positive makes a new string seem old.
  bool Insert(std::string_view text) { return Insert(Hash(text)); }
  bool Insert(Hash hash);
  bool MayContain(std::string_view text) const { return MayContain(Hash(text)); }
  bool MayContain(Hash hash) const;

  size_t MemoryBytes() const { return sizeof(*this) + words_.bytes(); }

 private:
  BloomFilter(uint64_t blocks, int block_log2, int probes);

  // Calls `visit(word index, bit)` for each of the hash's bits while it returns true.
  template <typename Visit>
  bool Probe(Hash hash, Visit visit) const;

  uint64_t blocks_;
  int block_log2_;  // Of the bits in a block.
  int probes_;
  internal::ZeroedWords words_;
};

// A Bloom filter for when the count is not known: a chain of filters, each twice the size of the
// last, whose rates add up to at most the one asked for.
class GrowingBloomFilter {
 public:
  static constexpr double kMinRate = 1e-9;

  // InvalidArgument unless `rate` is from kMinRate to below 1.
  static absl::StatusOr<GrowingBloomFilter> Make(double rate);

  // Whether `text` was new. O(log n). Fails if the next filter would be too large.
  absl::StatusOr<bool> Insert(std::string_view text);

 private:
  explicit GrowingBloomFilter(double rate) : rate_(rate) {}

  double rate_;
  uint64_t room_ = 0;  // In the last filter.
  std::vector<BloomFilter> filters_;
};

}  // namespace tickset
