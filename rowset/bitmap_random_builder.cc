#include "tickset/rowset/bitmap_random_builder.h"

#include <algorithm>
#include <new>

#include "tickset/rowset/internal/block_algebra.h"
#include "tickset/rowset/internal/tree_writer.h"
#include "tickset/rowset/internal/word_kernels.h"

namespace tickset {

using internal::BlockOf;
using internal::kBlockWords;
using internal::SetOp;

constexpr size_t kBlockLines = 128;
constexpr size_t kBytesPerBlock = kBlockWords * sizeof(uint64_t) + kBlockLines + 1;

void BitmapRandomBuilder::Reset(uint32_t max_key) {
  if (!built_) Drain({});
  const uint32_t needed = BlockOf(RowKey{max_key} + internal::kMaxValue);
  if (needed > capacity_blocks_ || needed < capacity_blocks_ / 8) {
    capacity_blocks_ = needed + needed / 2;
    storage_.reset(std::calloc(capacity_blocks_ + 1, kBytesPerBlock));
    if (storage_ == nullptr) throw std::bad_alloc();
    words_ = static_cast<uint64_t*>(storage_.get());
    lines_ = reinterpret_cast<Mark*>(words_ + size_t{capacity_blocks_} * kBlockWords);
    blocks_ = lines_ + capacity_blocks_ * kBlockLines;
  }
  max_key_ = max_key;
  built_ = false;
}

void BitmapRandomBuilder::AddKeys(absl::Span<const uint32_t> keys) {
  for (const uint32_t key : keys) AddKey(key);
}

void BitmapRandomBuilder::AddRange(RowKey first, RowKey last) {
  if (first > last || first >= max_key_) return;
  last = std::min<RowKey>(last, max_key_ - 1);
  internal::ApplyRange<SetOp::kOr>(words_, first, last);
  std::fill(lines_ + (first >> kLineBits), lines_ + (last >> kLineBits) + 1, Mark::kSet);
  std::fill(blocks_ + BlockOf(first), blocks_ + BlockOf(last) + 1, Mark::kSet);
}

absl::StatusOr<RowSet> BitmapRandomBuilder::BuildWithout(absl::Span<const RowSet* const> excluded) {
  if (built_) return absl::FailedPreconditionError("Build was called twice without a Reset");
  RowSet set = Drain(excluded);
  built_ = true;
  max_key_ = 0;
  return set;
}

RowSet BitmapRandomBuilder::Drain(absl::Span<const RowSet* const> excluded) {
  internal::TreeWriter out;
  for (size_t id = 0; id < capacity_blocks_; ++id) {
    if (std::exchange(blocks_[id], Mark::kClear) == Mark::kClear) continue;
    uint64_t* words = words_ + id * kBlockWords;
    for (const RowSet* set : excluded) {
      const internal::Cursor cursor(set->root().get(), id);
      if (cursor.id() == id) ApplyToWords(SetOp::kAndNot, cursor.block(), words);
    }
    std::copy_n(words, kBlockWords, out.words());
    out.CommitWords(id);
    std::fill_n(words, kBlockWords, 0);
    std::fill_n(lines_ + id * kBlockLines, kBlockLines, Mark::kClear);
  }
  return RowSet(out.Finish());
}

size_t BitmapRandomBuilder::MemoryBytes() const {
  return sizeof(*this) + capacity_blocks_ * kBytesPerBlock;
}

}  // namespace tickset
