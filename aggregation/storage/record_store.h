#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tickset/aggregation/counters.h"
#include "tickset/aggregation/storage/page_pool.h"
#include "tickset/aggregation/storage/record_layout.h"

namespace tickset {

using Slot = uint32_t;
inline constexpr Slot kNoSlot = std::numeric_limits<Slot>::max();

// Uninitialised records by number, in pages that never move.
class RecordPages {
 public:
  static constexpr size_t kPageRecords = 512;

  // A copy for hot loops, which the compiler can keep in registers across stores to records.
  struct Map {
    Record operator[](size_t index) const {
      return pages[index / kPageRecords] + index % kPageRecords * stride;
    }

    void Prefetch(Record record) const {
      __builtin_prefetch(record);
      __builtin_prefetch(record + stride - 1);
      if (stride > 64) __builtin_prefetch(record + stride / 2);
    }

    const Record* pages;
    size_t stride;
  };

  explicit RecordPages(size_t stride) : stride_(stride), pool_(stride * kPageRecords) {}
  ~RecordPages() { Resize(0); }

  // Valid until the number of pages changes.
  Map map() const { return {pages_.data(), stride_}; }
  size_t page_count() const { return pages_.size(); }

  // Pages that this adds have no storage until they are opened.
  void Resize(size_t page_count);
  void Open(size_t page);
  void Close(size_t page);

  size_t MemoryBytes() const { return pool_.MemoryBytes() + pages_.capacity() * sizeof(Record); }

 private:
  size_t stride_;
  PagePool pool_;
  std::vector<Record> pages_;
};

// Hands out slots, each with an uninitialised record. The lowest free slot goes first, so live
// slots stay dense and the pages above them empty out and are released.
class RecordStore {
 public:
  static constexpr uint64_t kMaxSlots = kNoSlot - 2 * RecordPages::kPageRecords;

  RecordStore(size_t stride, StorageEvents& events) : pages_(stride), events_(events) {}

  RecordPages::Map map() const { return pages_.map(); }
  // Every slot in use is below this.
  Slot bound() const { return pages_.page_count() * RecordPages::kPageRecords; }

  Slot Allocate() {
    if (lowest_ == nullptr) OpenLowestPage();
    Vacancies& page = *lowest_;
    const int word = std::countr_zero(page.words_with_room);
    const Slot slot = lowest_start_ + word * 64 + std::countr_zero(page.words[word]);
    page.words[word] &= page.words[word] - 1;
    if (page.words[word] == 0) page.words_with_room &= ~(1U << word);
    if (++page.used == RecordPages::kPageRecords) RetireLowestPage();
    return slot;
  }

  void Free(absl::Span<const Slot> slots) noexcept;

  // Shows `visit` the records of the slots in use, a page at a time.
  void ForEachPage(absl::FunctionRef<void(Records)> visit) const;

  size_t MemoryBytes() const {
    return pages_.MemoryBytes() + vacancies_.size() * sizeof(Vacancies);
  }

 private:
  struct Vacancies {
    static constexpr size_t kWords = RecordPages::kPageRecords / 64;
    Vacancies() { words.fill(~uint64_t{0}); }

    std::array<uint64_t, kWords> words;
    uint32_t words_with_room = (1U << kWords) - 1;
    uint32_t used = 0;
  };

  void OpenLowestPage();
  void RetireLowestPage();

  RecordPages pages_;
  std::deque<Vacancies> vacancies_;
  std::vector<uint64_t> pages_with_room_;  // A bit for each page.
  size_t first_word_with_room_ = 0;        // No earlier word has any.
  Vacancies* lowest_ = nullptr;            // Of the first page with room, once it is open.
  Slot lowest_start_ = 0;
  StorageEvents& events_;
};

}  // namespace tickset
