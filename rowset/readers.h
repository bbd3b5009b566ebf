#pragma once

#include <cstddef>
#include <iterator>

#include "absl/types/span.h"

#include "tickset/rowset/internal/cursor.h"
#include "tickset/rowset/row_key.h"

namespace tickset {

class RowSet;

namespace internal {

// The position that both forward readers keep.
class ForwardReader {
 public:
  ForwardReader() = default;
  explicit ForwardReader(const RowSet& set);

  bool done() const { return cursor_.done(); }
  // Skips the keys below `key`, and never goes back. O(log n).
  void Seek(RowKey key);

 protected:
  RowKey NextKey() const;

  NodePtr root_;
  Cursor cursor_;
  Block::Place place_ = 0;
};

// The position that both reverse readers keep.
class ReverseReader {
 public:
  ReverseReader() = default;
  explicit ReverseReader(const RowSet& set);

  bool done() const { return remaining_ == 0; }
  // Skips the keys above `key`, and never goes back up. O(log n).
  void Seek(RowKey key);

 protected:
  NodePtr root_;
  uint64_t remaining_ = 0;
};

}  // namespace internal

// A reader hands out a set in chunks. Read fills `out` unless the set ends, and returns how many
// items it gave; the rest of `out` may be overwritten. Each also has done() and Seek(key), which
// may cut a range short. A reader holds its own O(1) copy of the set, so the original may change or
// go. One reader serves one thread. The two ascending readers never allocate.

// Reads keys in ascending order.
class KeyReader : public internal::ForwardReader {
 public:
  using Item = RowKey;
  using ForwardReader::ForwardReader;

  size_t Read(absl::Span<RowKey> out);
};

// Reads ranges, which never touch, in ascending order.
class RangeReader : public internal::ForwardReader {
 public:
  using Item = RowRange;
  using ForwardReader::ForwardReader;

  size_t Read(absl::Span<RowRange> out);

 private:
  size_t ReadInBlock(absl::Span<RowRange> out);
};

// Reads keys in descending order.
class ReverseKeyReader : public internal::ReverseReader {
 public:
  using Item = RowKey;
  using ReverseReader::ReverseReader;

  size_t Read(absl::Span<RowKey> out);
};

// Reads ranges in descending order.
class ReverseRangeReader : public internal::ReverseReader {
 public:
  using Item = RowRange;
  using ReverseReader::ReverseReader;

  size_t Read(absl::Span<RowRange> out);
};

// What a reader reads, as a range for loops and algorithms. Its iterators carry a chunk of items,
// so avoid copying them in a hot loop.
template <typename Reader>
class ReaderView {
 public:
  using value_type = typename Reader::Item;

  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = typename Reader::Item;
    using difference_type = std::ptrdiff_t;
    using pointer = const value_type*;
    using reference = value_type;

    iterator() {}  // NOLINT(modernize-use-equals-default): leaves the chunk untouched.
    explicit iterator(const Reader& reader) : reader_(reader) { Refill(); }

    value_type operator*() const { return chunk_[index_]; }
    pointer operator->() const { return &chunk_[index_]; }
    iterator& operator++() {
      if (++index_ == size_) Refill();
      return *this;
    }
    iterator operator++(int) {
      iterator before = *this;
      ++*this;
      return before;
    }
    friend bool operator==(const iterator& a, const iterator& b) {
      return a.size_ == 0 || b.size_ == 0 ? a.size_ == b.size_ : *a == *b;
    }

   private:
    void Refill() {
      size_ = reader_.Read(absl::MakeSpan(chunk_));
      index_ = 0;
    }

    Reader reader_;
    uint32_t index_ = 0;
    uint32_t size_ = 0;
    value_type chunk_[128];
  };
  using const_iterator = iterator;

  explicit ReaderView(const RowSet& set) : reader_(set) {}

  iterator begin() const { return iterator(reader_); }
  iterator end() const { return {}; }
  bool empty() const { return reader_.done(); }

 private:
  Reader reader_;
};

}  // namespace tickset
