#include "tickset/aggregation/storage/page_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace tickset {
namespace {

constexpr size_t kSlabBytes = size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};

std::byte* SlabOf(std::byte* page) { return page - reinterpret_cast<uintptr_t>(page) % kSlabBytes; }

void AdviseHugePages([[maybe_unused]] std::byte* slab, [[maybe_unused]] bool wanted) {
#ifdef MADV_HUGEPAGE
  madvise(slab, kSlabBytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

std::byte* MapSlab() {
  void* mapped =
      mmap(nullptr, 2 * kSlabBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  auto* start = static_cast<std::byte*>(mapped);
  std::byte* slab = SlabOf(start + kSlabBytes);
  munmap(start, slab - start);
  if (slab != start + kSlabBytes) munmap(slab + kSlabBytes, start + kSlabBytes - slab);
  AdviseHugePages(slab, true);
  return slab;
}

}  // namespace

PagePool::PagePool(size_t page_bytes)
    : page_bytes_(page_bytes), pages_per_slab_(kSlabBytes / page_bytes) {}

PagePool::~PagePool() {
  for (std::byte* page : spare_) GiveBack(page);
}

std::byte* PagePool::Allocate() {
  std::byte* page;
  if (!spare_.empty()) {
    page = spare_.back();
    spare_.pop_back();
  } else if (2 * in_use_ < pages_per_slab_ || pages_per_slab_ < 4) {
    page = static_cast<std::byte*>(::operator new(page_bytes_, kCacheLine));
  } else {
    page = TakeFromSlab();
  }
  ++in_use_;
  return page;
}

void PagePool::Free(std::byte* page) {
  --in_use_;
  spare_.push_back(page);
  while (spare_.size() > in_use_ / 8 + pages_per_slab_) {
    GiveBack(spare_.back());
    spare_.pop_back();
  }
}

std::byte* PagePool::TakeFromSlab() {
  if (vacant_.empty()) {
    std::byte* slab = MapSlab();
    for (size_t i = 0; i < pages_per_slab_; ++i) vacant_.insert(slab + i * page_bytes_);
  }
  std::byte* page = vacant_.extract(vacant_.begin()).value();
  if (++slabs_[SlabOf(page)] == pages_per_slab_) AdviseHugePages(SlabOf(page), true);
  return page;
}

void PagePool::GiveBack(std::byte* page) {
  const auto found = slabs_.find(SlabOf(page));
  if (found == slabs_.end()) return ::operator delete(page, kCacheLine);
  auto& [slab, taken] = *found;
  if (--taken == 0) {
    vacant_.erase(vacant_.lower_bound(slab), vacant_.lower_bound(slab + kSlabBytes));
    munmap(slab, kSlabBytes);
    slabs_.erase(found);
    return;
  }
  vacant_.insert(page);
  // Otherwise the kernel would fill the hole again, to have one huge page.
  AdviseHugePages(slab, false);
  // On a system with larger pages, discarding this one would take its neighbours along.
  if (page_bytes_ % static_cast<size_t>(getpagesize()) == 0) {
    madvise(page, page_bytes_, MADV_DONTNEED);
  }
}

}  // namespace tickset
