#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "tickset/rowset/internal/cache_line.h"

namespace tickset::internal {

// Words that start as zero, at a cache line. They come from calloc, so the system supplies the
// pages of a large array only as they are touched.
class ZeroedWords {
 public:
  ZeroedWords() = default;
  explicit ZeroedWords(size_t size)
      : size_(size),
        memory_(static_cast<uint64_t*>(std::calloc(size + kLineWords, sizeof(uint64_t)))) {
    if (memory_ == nullptr) throw std::bad_alloc();
  }
  ZeroedWords(const ZeroedWords& other) : ZeroedWords(other.size_) {
    std::copy_n(other.data(), size_, data());
  }
  ZeroedWords(ZeroedWords&& other) noexcept
      : size_(std::exchange(other.size_, 0)), memory_(std::exchange(other.memory_, nullptr)) {}
  ZeroedWords& operator=(ZeroedWords other) noexcept {
    std::swap(size_, other.size_);
    std::swap(memory_, other.memory_);
    return *this;
  }
  ~ZeroedWords() { std::free(memory_); }

  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(uint64_t); }
  const uint64_t* data() const { return AtCacheLine(memory_); }
  uint64_t* data() { return AtCacheLine(memory_); }

 private:
  size_t size_ = 0;
  uint64_t* memory_ = nullptr;
};

}  // namespace tickset::internal
