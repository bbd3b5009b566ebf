#include "tickset/aggregation/storage/record_store.h"

#include <algorithm>
#include <utility>

namespace tickset {

void RecordPages::Resize(size_t page_count) {
  for (size_t page = page_count; page < pages_.size(); ++page) Close(page);
  pages_.resize(page_count);
}

void RecordPages::Open(size_t page) {
  if (pages_[page] == nullptr) pages_[page] = pool_.Allocate();
}

void RecordPages::Close(size_t page) {
  if (pages_[page] != nullptr) pool_.Free(std::exchange(pages_[page], nullptr));
}

void RecordStore::OpenLowestPage() {
  size_t& word = first_word_with_room_;
  while (word < pages_with_room_.size() && pages_with_room_[word] == 0) ++word;
  // Pages beyond the last have room too.
  if (word == pages_with_room_.size()) pages_with_room_.push_back(~uint64_t{0});
  const uint32_t page = 64 * word + std::countr_zero(pages_with_room_[word]);
  if (page == vacancies_.size()) {
    vacancies_.emplace_back();
    pages_.Resize(vacancies_.size());
  }
  pages_.Open(page);
  lowest_ = &vacancies_[page];
  lowest_start_ = page * RecordPages::kPageRecords;
  events_.pages_allocated += lowest_->used == 0;
}

void RecordStore::RetireLowestPage() {
  uint64_t& word = pages_with_room_[first_word_with_room_];
  word &= word - 1;
  lowest_ = nullptr;
}

void RecordStore::ForEachPage(absl::FunctionRef<void(Records)> visit) const {
  Record records[RecordPages::kPageRecords];
  for (size_t page = 0; page < vacancies_.size(); ++page) {
    size_t count = 0;
    for (size_t word = 0; word < Vacancies::kWords; ++word) {
      const size_t first = page * RecordPages::kPageRecords + 64 * word;
      for (uint64_t used = ~vacancies_[page].words[word]; used != 0; used &= used - 1) {
        records[count++] = map()[first + std::countr_zero(used)];
      }
    }
    visit({records, count});
  }
}

void RecordStore::Free(absl::Span<const Slot> slots) noexcept {
  for (const Slot slot : slots) {
    const uint32_t number = slot / RecordPages::kPageRecords;
    const uint32_t word = slot % RecordPages::kPageRecords / 64;
    Vacancies& page = vacancies_[number];
    page.words[word] |= uint64_t{1} << (slot % 64);
    page.words_with_room |= 1U << word;
    pages_with_room_[number / 64] |= uint64_t{1} << (number % 64);
    first_word_with_room_ = std::min<size_t>(first_word_with_room_, number / 64);
    if (--page.used == 0) {
      pages_.Close(number);
      ++events_.pages_released;
    }
  }
  lowest_ = nullptr;
  while (!vacancies_.empty() && vacancies_.back().used == 0) vacancies_.pop_back();
  pages_.Resize(vacancies_.size());
}

}  // namespace tickset
