// A record holds all that is stored about one group or row, side by side, so that it costs one or
// two cache misses however many columns there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

#include "absl/types/span.h"

namespace tickset {

using Record = std::byte*;
using Records = absl::Span<const Record>;

// Where a `T` lies in each record.
template <typename T>
struct Member {
  T& operator()(Record record) const { return *reinterpret_cast<T*>(record + offset); }

  // For a loop that is at `records[i]`, if `T` has a PrefetchHeap().
  void PrefetchAhead([[maybe_unused]] Records records, [[maybe_unused]] size_t i) const {
    constexpr size_t kAhead = 4;
    if constexpr (requires(const T& member) { member.PrefetchHeap(); }) {
      if (i + kAhead < records.size()) (*this)(records[i + kAhead]).PrefetchHeap();
    }
  }

  size_t offset = 0;
};

// The members of a record, and how to make, copy and destroy them a batch at a time.
// A member with a HeapBytes() counts towards memory use.
class RecordLayout {
 public:
  static constexpr size_t kAlignment = 8;

  // Unless `kCopied`, a copy of the record has only the bytes of the member, and owns nothing.
  template <typename T, bool kCopied = true>
  Member<T> Add() {
    static_assert(alignof(T) <= kAlignment, "records are aligned to 8 bytes");
    Hooks hooks{.offset = Place(sizeof(T), alignof(T))};
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      hooks.construct = [](Records records, size_t offset) {
        for (Record record : records) new (record + offset) T();
      };
    }
    if constexpr (!std::is_trivially_destructible_v<T>) {
      hooks.destroy = [](Records records, size_t offset) {
        for (Record record : records) std::destroy_at(&Member<T>{offset}(record));
      };
    }
    if constexpr (kCopied && !std::is_trivially_copyable_v<T>) {
      hooks.copy = [](Records from, Records to, size_t offset) {
        size_t i = 0;
        try {
          for (const Member<T> member{offset}; i < from.size(); ++i) {
            member.PrefetchAhead(from, i);
            new (to[i] + offset) T(member(from[i]));
          }
        } catch (...) {
          while (i > 0) std::destroy_at(&Member<T>{offset}(to[--i]));
          throw;
        }
      };
    }
    if constexpr (requires(const T& member) { member.HeapBytes(); }) {
      hooks.heap_bytes = [](Record record, size_t offset) -> size_t {
        return Member<T>{offset}(record).HeapBytes();
      };
    }
    if (hooks.construct || hooks.destroy || hooks.copy || hooks.heap_bytes) hooks_.push_back(hooks);
    return {hooks.offset};
  }

  size_t stride() const { return taken_.size(); }

  // Members without a constructor start as zero.
  void Construct(Records records) const;
  void Destroy(Records records) const;
  // If it throws, it has made no copies.
  void Copy(Records from, Records to) const;
  void DestroyCopies(Records copies) const;

  bool needs_destroying() const;
  // Null if the member at `offset` has nothing on the heap.
  using HeapBytes = size_t (*)(Record, size_t offset);
  HeapBytes HeapBytesOf(size_t offset) const;

 private:
  struct Hooks {
    size_t offset;
    void (*construct)(Records, size_t) = nullptr;
    void (*destroy)(Records, size_t) = nullptr;
    void (*copy)(Records, Records, size_t) = nullptr;
    HeapBytes heap_bytes = nullptr;
  };

  size_t Place(size_t size, size_t alignment);
  static void DestroyCopies(absl::Span<const Hooks> members, Records copies);

  std::vector<bool> taken_;  // For each byte, so that small members fill the padding.
  std::vector<Hooks> hooks_;
};

}  // namespace tickset
