#include "tickset/engine/query/arrow_cells.h"

#include <string>
#include <utility>
#include <vector>

#include "arrow/array/data.h"
#include "arrow/buffer.h"
#include "arrow/util/bitmap_generate.h"

namespace tickset::query {
namespace {

template <typename IsSet>
std::shared_ptr<arrow::Buffer> PackBits(size_t count, IsSet is_set) {
  std::vector<uint8_t> bits((count + 7) / 8);
  size_t i = 0;
  arrow::internal::GenerateBitsUnrolled(bits.data(), 0, static_cast<int64_t>(count),
                                        [&]() -> bool { return is_set(i++); });
  return arrow::Buffer::FromVector(std::move(bits));
}

class OwnedCells final : public arrow::Buffer {
 public:
  OwnedCells(const arrow::Buffer& borrowed, ColumnBuffer cells)
      : Buffer(borrowed.data(), borrowed.size()), cells_(std::move(cells)) {}

 private:
  ColumnBuffer cells_;
};

bool IsBorrowed(const DataType& type) { return !type.is_bytes() && type.id != TypeId::kBool; }

}  // namespace

std::shared_ptr<arrow::DataType> ToArrowType(const DataType& type) {
  using Factory = const std::shared_ptr<arrow::DataType>& (*)();
  constexpr Factory kByTypeId[] = {arrow::boolean, arrow::int8,    arrow::int16,  arrow::int32,
                                   arrow::int64,   arrow::uint8,   arrow::uint16, arrow::uint32,
                                   arrow::uint64,  arrow::float32, arrow::float64};
  switch (type.id) {
    case TypeId::kDecimal:
      return arrow::decimal128(type.precision, type.scale);
    case TypeId::kDate:
      return arrow::date32();
    case TypeId::kTimestamp:
      return arrow::timestamp(static_cast<arrow::TimeUnit::type>(type.unit), type.zone);
    case TypeId::kString:
      return arrow::large_utf8();
    default:
      return type.is_bytes() ? arrow::large_binary() : kByTypeId[static_cast<size_t>(type.id)]();
  }
}

std::shared_ptr<arrow::ArrayData> BorrowAsArrow(const DataType& type, const ColumnView& cells) {
  arrow::BufferVector buffers(1);
  if (cells.states != nullptr) {
    buffers[0] = PackBits(cells.size, [&](size_t i) { return cells.has_value(i); });
  }
  if (IsBorrowed(type)) {
    buffers.push_back(arrow::Buffer::Wrap(cells.as<uint8_t>(), cells.size * type.width()));
  } else if (type.id == TypeId::kBool) {
    buffers.push_back(PackBits(cells.size, [&](size_t i) { return cells.as<uint8_t>()[i] != 0; }));
  } else {
    std::vector<int64_t> offsets(cells.size + 1);
    std::string bytes;
    for (size_t i = 0; i < cells.size; ++i) {
      if (cells.has_value(i)) bytes += cells.as<std::string_view>()[i];
      offsets[i + 1] = static_cast<int64_t>(bytes.size());
    }
    buffers.push_back(arrow::Buffer::FromVector(std::move(offsets)));
    buffers.push_back(arrow::Buffer::FromString(std::move(bytes)));
  }
  return arrow::ArrayData::Make(ToArrowType(type), static_cast<int64_t>(cells.size),
                                std::move(buffers));
}

std::shared_ptr<arrow::ArrayData> MoveToArrow(const DataType& type, ColumnBuffer cells) {
  std::shared_ptr<arrow::ArrayData> array = BorrowAsArrow(type, cells.view());
  if (IsBorrowed(type)) {
    array->buffers[1] = std::make_shared<OwnedCells>(*array->buffers[1], std::move(cells));
  }
  return array;
}

void AppendFromArrow(const DataType& type, const arrow::ArrayData& array, ColumnBuffer& out) {
  const auto size = static_cast<size_t>(array.length);
  const size_t first = out.size();
  const auto bit = [&](int buffer, size_t i) {
    return arrow::bit_util::GetBit(array.buffers[buffer]->data(), array.offset + i);
  };
  if (IsBorrowed(type)) {
    out.Append(ColumnView{size, array.buffers[1]->data() + array.offset * type.width()});
  } else if (type.id == TypeId::kBool) {
    uint8_t* cells = out.Extend<uint8_t>(size);
    for (size_t i = 0; i < size; ++i) cells[i] = bit(1, i);
  } else {
    const int64_t* offsets = array.GetValues<int64_t>(1);
    const char* bytes = array.GetValues<char>(2, 0);
    for (size_t i = 0; i < size; ++i) {
      out.Append(std::string_view(bytes + offsets[i], bytes + offsets[i + 1]));
    }
  }
  if (array.GetNullCount() == 0) return;
  CellState* states = out.mutable_states() + first;
  for (size_t i = 0; i < size; ++i) states[i] = bit(0, i) ? CellState::kValue : CellState::kNull;
}

}  // namespace tickset::query
