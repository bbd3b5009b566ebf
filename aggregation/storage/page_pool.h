#pragma once

#include <bitset>
#include <cstddef>
#include <map>

namespace tickset {

// Uninitialised pages of one size, aligned to a cache line. A small pool uses the heap. A large one
// carves huge pages, since random access to it would otherwise miss the TLB on every row, and gives
// freed pages back to the system. Every page must be freed before the pool is destroyed.
class PagePool {
 public:
  // A multiple of 4 KiB.
  explicit PagePool(size_t page_bytes);
  PagePool(const PagePool&) = delete;
  ~PagePool();

  std::byte* Allocate();
  void Free(std::byte* page) noexcept;

  size_t MemoryBytes() const { return (in_use_ + spare_count_) * page_bytes_; }

 private:
  static constexpr size_t kSlabBytes = size_t{2} << 20;
  // To which of its pages are taken.
  using Slabs = std::map<std::byte*, std::bitset<kSlabBytes / 4096>>;

  static std::byte* SlabOf(std::byte* page);
  std::byte* TakeSpare();
  std::byte* TakeFromSlab();
  void OpenSlab();
  void GiveBack(std::byte* page) noexcept;

  size_t page_bytes_;
  size_t pages_per_slab_;
  size_t in_use_ = 0;
  // Freed but still resident, so that churn makes no system calls. Each points to the next.
  std::byte* spare_ = nullptr;
  size_t spare_count_ = 0;
  Slabs open_slabs_;
  Slabs full_slabs_;
};

}  // namespace tickset
