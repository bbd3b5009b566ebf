#include "tickset/aggregation/column/column_buffer.h"

#include <algorithm>
#include <cstring>

namespace tickset {
namespace {

constexpr size_t kFirstBlock = 256;
// Only a block for one longer string is larger, and it is not kept for reuse.
constexpr size_t kLargestBlock = size_t{1} << 20;

}  // namespace

void ColumnBuffer::Reset(const DataType& type) {
  width_ = type.width();
  holds_bytes_ = type.is_bytes();
  size_ = 0;
  states_.clear();
  causes_.clear();
  if (byte_blocks_.empty()) return;
  byte_blocks_.erase(byte_blocks_.begin(), byte_blocks_.end() - 1);
  byte_blocks_.back().clear();
  if (byte_blocks_.back().capacity() > kLargestBlock) byte_blocks_.clear();
}

void ColumnBuffer::Append(std::string_view bytes) {
  if (!holds_bytes_) return AppendError(kWrongType);
  *Extend<std::string_view>(1) = Keep(bytes);
}

void ColumnBuffer::Append(const ColumnView& cells) {
  if (cells.size == 0) return;
  std::byte* to = ExtendCells(cells.size);
  if (holds_bytes_) {
    for (size_t i = 0; i < cells.size; ++i) {
      reinterpret_cast<std::string_view*>(to)[i] =
          cells.has_value(i) ? Keep(cells.as<std::string_view>()[i]) : std::string_view();
    }
  } else {
    std::memcpy(to, cells.values, cells.size * width_);
  }
  CopyStates(cells, cells.size, [](size_t i) { return i; });
}

void ColumnBuffer::AppendNull() {
  if (holds_bytes_) {
    *Extend<std::string_view>(1) = {};
  } else {
    std::memset(ExtendCells(1), 0, width_);
  }
  mutable_states()[size_ - 1] = CellState::kNull;
}

void ColumnBuffer::AppendError(std::string_view cause) {
  AppendNull();
  SetError(size_ - 1, cause);
}

void ColumnBuffer::SetError(size_t index, std::string_view cause) {
  mutable_states()[index] = CellState::kError;
  causes_.resize(size_);
  causes_[index] = cause;
}

CellState* ColumnBuffer::mutable_states() {
  states_.resize(size_);
  return states_.data();
}

void ColumnBuffer::Reserve(size_t cells) {
  const size_t capacity = std::max({cells * width_, 2 * capacity_bytes_, size_t{64}});
  auto grown = std::make_unique_for_overwrite<std::byte[]>(capacity);
  if (size_ > 0) std::memcpy(grown.get(), cells_.get(), size_ * width_);
  cells_ = std::move(grown);
  capacity_bytes_ = capacity;
}

std::string_view ColumnBuffer::Keep(std::string_view bytes) {
  if (bytes.empty()) return {};
  const size_t capacity = byte_blocks_.empty() ? 0 : byte_blocks_.back().capacity();
  if (capacity == 0 || byte_blocks_.back().size() + bytes.size() > capacity) {
    byte_blocks_.emplace_back().reserve(
        std::max(bytes.size(), std::clamp(2 * capacity, kFirstBlock, kLargestBlock)));
  }
  std::vector<char>& block = byte_blocks_.back();
  block.insert(block.end(), bytes.begin(), bytes.end());
  return {block.data() + block.size() - bytes.size(), bytes.size()};
}

}  // namespace tickset
