#include "tickset/aggregation/storage/hash_index.h"

#include <algorithm>

#include "tickset/aggregation/column/column_source.h"

namespace tickset {

HashIndex::HashIndex(StorageEvents& events) : directory_(1), events_(events) { AddSegment(0, 0); }

HashIndex::Segment::Segment(PagePool& pool, uint32_t bucket_count, int depth)
    : pool(pool),
      buckets(bucket_count == kSegmentBuckets ? reinterpret_cast<Bucket*>(pool.Allocate())
                                              : new Bucket[bucket_count]),
      bucket_count(bucket_count),
      depth(depth) {
  for (uint32_t i = 0; i < bucket_count; ++i) buckets[i] = {};
}

HashIndex::Segment::~Segment() {
  if (bucket_count == kSegmentBuckets) {
    pool.Free(reinterpret_cast<std::byte*>(buckets));
  } else {
    delete[] buckets;
  }
}

void HashIndex::Prefetch(absl::Span<const uint64_t> hashes, const Bucket** buckets) const {
  const Route* directory = directory_.data();
  const uint64_t routes = directory_.size();
  const uint32_t mask = bucket_mask_;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const uint32_t stored = Stored(hashes[i]);
    __builtin_prefetch(buckets[i] = directory[stored * routes >> 32].buckets + (stored & mask));
  }
}

void HashIndex::Guess(absl::Span<const uint64_t> hashes, Slot* slots) const {
  const Bucket* buckets[kChunkRows];
  Prefetch(hashes, buckets);
  for (size_t i = 0; i < hashes.size(); ++i) {
    const Bucket& bucket = *buckets[i];
    const uint64_t hits = bucket.Match(Tag(hashes[i]));
    const Entry entry = bucket.entries[std::countr_zero(hits | uint64_t{1} << 55) / 8];
    slots[i] = entry.slot | -Slot((hits == 0) | (entry.hash != Stored(hashes[i])));
  }
}

void HashIndex::Erase(absl::Span<const uint64_t> hashes, const Slot* slots) {
  const Bucket* buckets[kChunkRows];
  Prefetch(hashes, buckets);
  for (size_t i = 0; i < hashes.size(); ++i) Erase(hashes[i], slots[i]);
}

void HashIndex::Erase(uint64_t hash, Slot slot) {
  const uint32_t stored = Stored(hash);
  Segment& segment = *RouteOf(stored).segment;
  for (uint32_t at = stored;; ++at) {
    Bucket& bucket = segment.buckets[at & bucket_mask_];
    for (uint64_t hits = bucket.Match(Tag(hash)); hits != 0; hits &= hits - 1) {
      const int index = std::countr_zero(hits) / 8;
      if (bucket.entries[index].slot != slot) continue;
      bucket.control &= ~(uint64_t{0xFF} << (8 * index));
      if (--segment.size <= bucket_mask_) Shrink(stored);
      return;
    }
    if (bucket.passed() != Bucket::kStuck) bucket.control -= Bucket::kOnePassed;
  }
}

void HashIndex::Grow(uint32_t stored) {
  ++events_.index_splits;
  if (bucket_mask_ + 1 < kSegmentBuckets) return Resize(2 * (bucket_mask_ + 1));
  const std::shared_ptr full = RouteOf(stored).segment;
  if (full->depth == depth_) {
    directory_.resize(2 * directory_.size());
    for (size_t i = directory_.size() - 1; i > 0; --i) directory_[i] = directory_[i / 2];
    ++depth_;
    deepest_segments_ = 0;
  }
  AddSegment(stored, full->depth + 1);
  AddSegment(stored ^ (0x80000000U >> full->depth), full->depth + 1);
  if (full->depth + 1 == depth_) deepest_segments_ += 2;
  Drain(*full);
}

void HashIndex::Shrink(uint32_t stored) {
  const std::shared_ptr sparse = RouteOf(stored).segment;
  if (sparse->depth == 0) {
    if (bucket_mask_ < kFewestBuckets) return;
    ++events_.index_merges;
    return Resize((bucket_mask_ + 1) / 2);
  }
  const std::shared_ptr sibling = RouteOf(stored ^ (0x80000000U >> (sparse->depth - 1))).segment;
  if (sibling->depth != sparse->depth || sibling->size > 2 * kSegmentBuckets) return;
  ++events_.index_merges;
  AddSegment(stored, sparse->depth - 1);
  Drain(*sparse);
  Drain(*sibling);
  if (sparse->depth == depth_) deepest_segments_ -= 2;
  if (deepest_segments_ > 0) return;
  --depth_;
  for (size_t i = 0; i < directory_.size() / 2; ++i) {
    directory_[i] = directory_[2 * i];
    deepest_segments_ += directory_[i].segment->depth == depth_;
  }
  directory_.resize(directory_.size() / 2);
}

void HashIndex::Resize(uint32_t bucket_count) {
  const std::shared_ptr old = directory_[0].segment;
  bucket_mask_ = bucket_count - 1;
  AddSegment(0, 0);
  Drain(*old);
}

// Routes to a new, empty segment all hashes that share `depth` top bits with `stored`.
void HashIndex::AddSegment(uint32_t stored, int depth) {
  const auto segment = std::make_shared<Segment>(pool_, bucket_mask_ + 1, depth);
  const size_t routes = size_t{1} << (depth_ - depth);
  std::fill_n(directory_.begin() + (RouteNumber(stored) & -routes), routes,
              Route{segment->buckets, segment});
}

// Moves the entries of a segment that is no longer routed to.
void HashIndex::Drain(const Segment& segment) {
  for (const Bucket& bucket : absl::MakeSpan(segment.buckets, segment.bucket_count)) {
    for (uint64_t used = bucket.control & Bucket::kHighBits; used != 0; used &= used - 1) {
      const int index = std::countr_zero(used) / 8;
      const Entry entry = bucket.entries[index];
      Put(*RouteOf(entry.hash).segment, bucket.control >> (8 * index) & 0xFF, entry);
    }
  }
}

size_t HashIndex::MemoryBytes() const {
  const size_t small = bucket_mask_ + 1 < kSegmentBuckets ? (bucket_mask_ + 1) * sizeof(Bucket) : 0;
  return pool_.MemoryBytes() + small + directory_.capacity() * sizeof(Route);
}

}  // namespace tickset
