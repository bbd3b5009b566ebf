#include "tickset/aggregation/storage/page_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <new>

namespace tickset {
namespace {

constexpr std::align_val_t kPageAlignment{64};

void AdviseHugePages([[maybe_unused]] std::byte* start, [[maybe_unused]] size_t bytes,
                     [[maybe_unused]] bool wanted) {
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

}  // namespace

PagePool::PagePool(size_t page_bytes)
    : page_bytes_(page_bytes), pages_per_slab_(kSlabBytes / page_bytes) {}

PagePool::~PagePool() {
  while (spare_count_ > 0) GiveBack(TakeSpare());
}

std::byte* PagePool::Allocate() {
  std::byte* page;
  if (spare_count_ > 0) {
    page = TakeSpare();
  } else if (2 * in_use_ < pages_per_slab_ || pages_per_slab_ < 4) {
    page = static_cast<std::byte*>(::operator new(page_bytes_, kPageAlignment));
  } else {
    page = TakeFromSlab();
  }
  ++in_use_;
  return page;
}

void PagePool::Free(std::byte* page) noexcept {
  --in_use_;
  std::memcpy(page, static_cast<const void*>(&spare_), sizeof(spare_));
  spare_ = page;
  ++spare_count_;
  while (spare_count_ > in_use_ / 8 + pages_per_slab_) GiveBack(TakeSpare());
}

std::byte* PagePool::SlabOf(std::byte* page) {
  return page - reinterpret_cast<uintptr_t>(page) % kSlabBytes;
}

std::byte* PagePool::TakeSpare() {
  std::byte* page = spare_;
  std::memcpy(static_cast<void*>(&spare_), page, sizeof(spare_));
  --spare_count_;
  return page;
}

void PagePool::OpenSlab() {
  // Made first, so that a failure cannot lose the mapping.
  Slabs::node_type entry = open_slabs_.extract(open_slabs_.try_emplace(nullptr).first);
  void* mapped =
      mmap(nullptr, 2 * kSlabBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  auto* start = static_cast<std::byte*>(mapped);
  std::byte* slab = entry.key() = SlabOf(start + kSlabBytes);
  munmap(start, slab - start);
  if (slab != start + kSlabBytes) munmap(slab + kSlabBytes, start + kSlabBytes - slab);
  AdviseHugePages(slab, kSlabBytes, true);
  open_slabs_.insert(std::move(entry));
}

std::byte* PagePool::TakeFromSlab() {
  if (open_slabs_.empty()) OpenSlab();
  auto& [slab, taken] = *open_slabs_.begin();
  size_t number = 0;
  while (taken[number]) ++number;
  std::byte* page = slab + number * page_bytes_;
  if (taken.set(number).count() == pages_per_slab_) {
    AdviseHugePages(slab, kSlabBytes, true);
    full_slabs_.insert(open_slabs_.extract(open_slabs_.begin()));
  }
  return page;
}

void PagePool::GiveBack(std::byte* page) noexcept {
  std::byte* slab = SlabOf(page);
  open_slabs_.insert(full_slabs_.extract(slab));
  const auto found = open_slabs_.find(slab);
  if (found == open_slabs_.end()) return ::operator delete(page, kPageAlignment);
  if (found->second.reset((page - slab) / page_bytes_).none()) {
    munmap(slab, kSlabBytes);
    open_slabs_.erase(found);
    return;
  }
  // Otherwise the kernel would fill the hole again, to have one huge page.
  AdviseHugePages(slab, kSlabBytes, false);
  // On a system with larger pages, discarding this one would take its neighbours along.
  if (page_bytes_ % static_cast<size_t>(getpagesize()) == 0) {
    madvise(page, page_bytes_, MADV_DONTNEED);
  }
}

}  // namespace tickset
