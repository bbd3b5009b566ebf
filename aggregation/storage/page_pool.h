#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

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
  void Free(std::byte* page);

  size_t MemoryBytes() const { return (in_use_ + spare_.size()) * page_bytes_; }

 private:
  std::byte* TakeFromSlab();
  void GiveBack(std::byte* page);

  size_t page_bytes_;
  size_t pages_per_slab_;
  size_t in_use_ = 0;
  std::vector<std::byte*> spare_;       // Still resident, so that churn makes no system calls.
  std::map<std::byte*, size_t> slabs_;  // To the number of pages taken.
  std::set<std::byte*> vacant_;         // Pages of slabs that are not taken.
};

}  // namespace tickset
