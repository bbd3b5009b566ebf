#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "tickset/aggregation/counters.h"
#include "tickset/aggregation/storage/page_pool.h"
#include "tickset/aggregation/storage/record_store.h"

namespace tickset {

// From hashes to slots; the keys are the caller's to compare. A look-up reads one cache line.
//
// It is extendible hashing: a directory over segments of 64 KiB, which split and merge one at a
// time, so no step rehashes more than one segment however large the index is.
class HashIndex {
 public:
  explicit HashIndex(StorageEvents& events);
  HashIndex(const HashIndex&) = delete;

  // A quick first try for up to kChunkRows hashes, whose cache misses overlap. It gives each the
  // slot of a like hash, or else kNoSlot, which proves nothing.
  void Guess(absl::Span<const uint64_t> hashes, Slot* slots) const;

  // After a guess of kNoSlot, starts to load what else Find and Insert will read.
  void PrefetchRest(uint64_t hash) const {
    const Route& route = RouteOf(Stored(hash));
    const Bucket& first = route.buckets[Stored(hash) & bucket_mask_];
    const bool overflows = first.Vacant() == 0 || first.passed() != 0;
    __builtin_prefetch(route.buckets + ((Stored(hash) + overflows) & bucket_mask_));
    __builtin_prefetch(route.segment.get());
  }

  // The first slot under `hash` that `accept` takes, or kNoSlot. Other hashes rarely show up.
  template <typename Accept>
  Slot Find(uint64_t hash, Accept accept) const {
    const uint32_t stored = Stored(hash);
    const Bucket* buckets = RouteOf(stored).buckets;
    for (uint32_t step = 0; step <= bucket_mask_; ++step) {
      const Bucket& bucket = buckets[(stored + step) & bucket_mask_];
      for (uint64_t hits = bucket.Match(Tag(hash)); hits != 0; hits &= hits - 1) {
        const Entry& entry = bucket.entries[std::countr_zero(hits) / 8];
        if (entry.hash == stored && accept(entry.slot)) return entry.slot;
      }
      if (bucket.passed() == 0) break;
    }
    return kNoSlot;
  }

  void Insert(uint64_t hash, Slot slot) {
    const Entry entry{Stored(hash), slot};
    while (RouteOf(entry.hash).segment->size >= SegmentCapacity()) Grow(entry.hash);
    Put(*RouteOf(entry.hash).segment, Tag(hash), entry);
  }

  // Up to kChunkRows pairs, which must be there.
  void Erase(absl::Span<const uint64_t> hashes, const Slot* slots);

  size_t MemoryBytes() const;

 private:
  struct Entry {
    uint32_t hash;  // Its top bits pick the segment, and its low bits the first bucket to try.
    Slot slot;
  };

  struct alignas(64) Bucket {
    static constexpr uint64_t kLowBits = 0x0001010101010101;
    static constexpr uint64_t kHighBits = kLowBits << 7;
    static constexpr uint64_t kOnePassed = uint64_t{1} << 56;
    static constexpr uint64_t kStuck = 255;  // A count that gets here no longer changes.

    // These set the high bit of the byte for each such entry. Match may add a wrong one.
    uint64_t Match(uint64_t tag) const {
      const uint64_t unlike = control ^ (tag * kLowBits);
      return (unlike - kLowBits) & ~unlike & kHighBits;
    }
    uint64_t Vacant() const { return ~control & kHighBits; }
    // How many entries found this bucket full and lie further on.
    uint64_t passed() const { return control >> 56; }

    uint64_t control;  // A tag for each entry, zero if vacant, and then passed().
    Entry entries[7];
  };

  struct Segment {
    Segment(PagePool& pool, uint32_t bucket_count, int depth);
    Segment(const Segment&) = delete;
    ~Segment();

    PagePool& pool;  // Has the buckets of a segment of full size.
    Bucket* buckets;
    uint32_t bucket_count;
    uint32_t size = 0;
    int depth;  // How many top bits its hashes share.
  };

  struct Route {
    Bucket* buckets;
    std::shared_ptr<Segment> segment;
  };

  static constexpr uint32_t kSegmentBuckets = 1024;
  static constexpr uint32_t kFewestBuckets = 8;

  static uint32_t Stored(uint64_t hash) { return hash >> 32; }
  static uint64_t Tag(uint64_t hash) { return (hash & 0x7F) | 0x80; }
  // A small index can afford to be sparser, so that nearly every guess is right.
  uint32_t SegmentCapacity() const {
    return (bucket_mask_ + 1) * (bucket_mask_ + 1 < kSegmentBuckets ? 3 : 5);
  }
  size_t RouteNumber(uint32_t stored) const { return uint64_t{stored} >> (32 - depth_); }
  const Route& RouteOf(uint32_t stored) const { return directory_[RouteNumber(stored)]; }

  void Put(Segment& segment, uint64_t tag, Entry entry) const {
    for (uint32_t at = entry.hash;; ++at) {
      Bucket& bucket = segment.buckets[at & bucket_mask_];
      if (const uint64_t vacant = bucket.Vacant(); vacant != 0) {
        const int index = std::countr_zero(vacant) / 8;
        bucket.control |= tag << (8 * index);
        bucket.entries[index] = entry;
        ++segment.size;
        return;
      }
      if (bucket.passed() != Bucket::kStuck) bucket.control += Bucket::kOnePassed;
    }
  }

  void Prefetch(absl::Span<const uint64_t> hashes, const Bucket** buckets) const;
  void Erase(uint64_t hash, Slot slot);
  void Grow(uint32_t stored);
  void Shrink(uint32_t stored);
  void Resize(uint32_t bucket_count);
  void AddSegment(uint32_t stored, int depth);
  void Drain(const Segment& segment);

  PagePool pool_{kSegmentBuckets * sizeof(Bucket)};
  std::vector<Route> directory_;
  int depth_ = 0;
  size_t deepest_segments_ = 1;
  uint32_t bucket_mask_ = kFewestBuckets - 1;  // Below a segment's only while there is just one.
  StorageEvents& events_;
};

}  // namespace tickset
