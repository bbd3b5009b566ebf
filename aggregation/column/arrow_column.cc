#include "tickset/aggregation/column/arrow_column.h"

#include <string>
#include <utility>

#include "absl/container/fixed_array.h"

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

bool TestBit(const void* bits, uint64_t index) {
  return (LoadCell<uint8_t>(bits, index / 8) >> (index % 8) & 1) != 0;
}

const void* ValidityOf(const ArrowArray& array) {
  return array.null_count == 0 || array.n_buffers < 1 ? nullptr : array.buffers[0];
}

struct StringViewCell {
  static constexpr int32_t kLongestInline = 12;
  int32_t size;
  int32_t prefix;
  int32_t buffer;
  int32_t offset;
};

class ArrowColumn final : public ColumnSource {
 public:
  static absl::StatusOr<std::unique_ptr<ArrowColumn>> Make(const DataType& type,
                                                           const ArrowSchema& field,
                                                           const ArrowArray& array, int64_t first,
                                                           int64_t size,
                                                           std::shared_ptr<const void> owner) {
    if (array.offset < 0 || array.length - first < size) return Malformed("it is too short");
    std::unique_ptr<ArrowColumn> column(new ArrowColumn(type, field, array, first, size));
    column->owner_ = std::move(owner);
    const auto whole = [](const DataType& of, const ArrowSchema& schema,
                          const ArrowArray* child) -> absl::StatusOr<std::unique_ptr<ArrowColumn>> {
      if (child == nullptr || child->length < 0) return Malformed("its values are missing");
      return Make(of, schema, *child, 0, child->length, nullptr);
    };
    if (field.dictionary != nullptr) {
      TICKSET_ASSIGN_OR_RETURN(column->child_, whole(type, *field.dictionary, array.dictionary));
    } else if (type.element) {
      TICKSET_ASSIGN_OR_RETURN(column->child_,
                               whole(*type.element, *field.children[0],
                                     array.n_children == 1 ? array.children[0] : nullptr));
    }
    if (size > 0) TICKSET_RETURN_IF_ERROR(column->Validate());
    return column;
  }

 private:
  enum class Layout : uint8_t { kAllNull, kFixed, kBits, kBytes, kViews, kList, kDictionary };

  ArrowColumn(const DataType& type, const ArrowSchema& field, const ArrowArray& array,
              int64_t first, int64_t size)
      : ColumnSource(type, size),
        array_(array),
        start_(array.offset + first),
        validity_(ValidityOf(array)),
        index_format_(field.format[0]) {
    const std::string_view format = field.format;
    has_large_offsets_ = format == "U" || format == "Z" || format == "+L";
    layout_ = field.dictionary != nullptr ? Layout::kDictionary
              : format == "n"             ? Layout::kAllNull
              : format == "b"             ? Layout::kBits
              : format[0] == 'v'          ? Layout::kViews
              : format[0] == '+'          ? Layout::kList
              : type.is_bytes()           ? Layout::kBytes
                                          : Layout::kFixed;
  }

  static absl::Status Malformed(const std::string& why) {
    return absl::InvalidArgumentError("the Arrow array is malformed: " + why);
  }

  bool IsValid(uint64_t at) const { return validity_ == nullptr || TestBit(validity_, at); }

  int64_t OffsetAt(uint64_t at) const {
    return has_large_offsets_ ? LoadCell<int64_t>(array_.buffers[1], at)
                              : LoadCell<int32_t>(array_.buffers[1], at);
  }

  // Out of range, if the format is not that of an integer.
  uint64_t IndexAt(uint64_t at) const {
    const void* indices = array_.buffers[1];
    switch (index_format_) {
      case 'c':
        return static_cast<uint64_t>(LoadCell<int8_t>(indices, at));
      case 'C':
        return LoadCell<uint8_t>(indices, at);
      case 's':
        return LoadCell<int16_t>(indices, at);
      case 'S':
        return LoadCell<uint16_t>(indices, at);
      case 'i':
        return LoadCell<int32_t>(indices, at);
      case 'I':
        return LoadCell<uint32_t>(indices, at);
      case 'l':
      case 'L':
        return LoadCell<uint64_t>(indices, at);
      default:
        return kUnbounded;
    }
  }

  bool IsViewInBounds(uint64_t at) const {
    const auto view = LoadCell<StringViewCell>(array_.buffers[1], at);
    if (view.size <= StringViewCell::kLongestInline) return view.size >= 0;
    const void* sizes = array_.buffers[array_.n_buffers - 1];
    return view.buffer >= 0 && view.buffer < array_.n_buffers - 3 && view.offset >= 0 &&
           int64_t{view.offset} + view.size <= LoadCell<int64_t>(sizes, view.buffer);
  }

  absl::Status Validate() const {
    if (layout_ == Layout::kAllNull) return absl::OkStatus();
    const bool has_bytes = layout_ == Layout::kBytes || layout_ == Layout::kViews;
    if (array_.n_buffers < (has_bytes ? 3 : 2) || array_.buffers[1] == nullptr) {
      return Malformed("a buffer is missing");
    }
    const uint64_t end = start_ + extent();
    bool in_place = true;
    if (layout_ == Layout::kBytes || layout_ == Layout::kList) {
      in_place = OffsetAt(start_) >= 0 &&
                 (child_ ? static_cast<uint64_t>(OffsetAt(end)) <= child_->extent()
                         : array_.buffers[2] != nullptr || OffsetAt(end) == 0);
      for (uint64_t at = start_; at < end; ++at) in_place &= OffsetAt(at) <= OffsetAt(at + 1);
    } else if (layout_ == Layout::kViews) {
      for (uint64_t at = start_; at < end; ++at) in_place &= !IsValid(at) || IsViewInBounds(at);
    } else if (layout_ == Layout::kDictionary) {
      for (uint64_t at = start_; at < end; ++at) {
        in_place &= !IsValid(at) || IndexAt(at) < child_->extent();
      }
    }
    return in_place ? absl::OkStatus() : Malformed("an offset or index is out of range");
  }

  ColumnView Fetch(RowKeys rows, ColumnBuffer& scratch) const override {
    if (layout_ == Layout::kFixed && IsContiguous(rows)) {
      const size_t width = type().width();
      const char* cells = static_cast<const char*>(array_.buffers[1]) + (start_ + rows[0]) * width;
      if (reinterpret_cast<uintptr_t>(cells) % width == 0 && validity_ == nullptr) {
        return {rows.size(), cells};
      }
    }
    Decode(rows, scratch);
    return scratch.view();
  }

  // Appends the cells of `rows`, which may come in any order.
  void Decode(absl::Span<const RowKey> rows, ColumnBuffer& out) const {
    const size_t first = out.size();
    const auto fill = [&]<typename Cell>(Cell, auto cell_at) {
      Cell* cells = out.Extend<Cell>(rows.size());
      for (size_t i = 0; i < rows.size(); ++i) cells[i] = cell_at(start_ + rows[i]);
    };
    switch (layout_) {
      case Layout::kAllNull:
        for (size_t i = 0; i < rows.size(); ++i) out.AppendNull();
        return;
      case Layout::kFixed:
        VisitCellWidth(type(), [&]<typename Cell>(Cell cell) {
          fill(cell,
               [values = array_.buffers[1]](uint64_t at) { return LoadCell<Cell>(values, at); });
        });
        break;
      case Layout::kBits:
        fill(uint8_t{}, [&](uint64_t at) { return TestBit(array_.buffers[1], at); });
        break;
      case Layout::kBytes:
        fill(std::string_view{}, [&](uint64_t at) {
          return std::string_view(static_cast<const char*>(array_.buffers[2]) + OffsetAt(at),
                                  OffsetAt(at + 1) - OffsetAt(at));
        });
        break;
      case Layout::kViews:
        fill(std::string_view{}, [&](uint64_t at) { return IsValid(at) ? ViewAt(at) : ""; });
        break;
      case Layout::kList:
        for (const RowKey row : rows) out.Append(ListAt(start_ + row));
        break;
      case Layout::kDictionary:
        DecodeDictionary(rows, out);
        break;
    }
    if (validity_ == nullptr) return;
    CellState* states = out.mutable_states() + first;
    for (size_t i = 0; i < rows.size(); ++i) {
      states[i] = TestBit(validity_, start_ + rows[i]) ? states[i] : CellState::kNull;
    }
  }

  std::string_view ViewAt(uint64_t at) const {
    const auto view = LoadCell<StringViewCell>(array_.buffers[1], at);
    const char* bytes =
        view.size <= StringViewCell::kLongestInline
            ? static_cast<const char*>(array_.buffers[1]) + at * sizeof(view) + sizeof(view.size)
            : static_cast<const char*>(array_.buffers[2 + view.buffer]) + view.offset;
    return {bytes, static_cast<size_t>(view.size)};
  }

  std::string ListAt(uint64_t at) const {
    std::vector<RowKey> rows(OffsetAt(at + 1) - OffsetAt(at));
    std::iota(rows.begin(), rows.end(), OffsetAt(at));
    ColumnBuffer elements(child_->type());
    if (!rows.empty()) child_->Decode(rows, elements);
    std::string keys;
    for (size_t i = 0; i < rows.size(); ++i) {
      AppendSortKey(child_->type(), elements.view(), i, keys);
    }
    return keys;
  }

  void DecodeDictionary(absl::Span<const RowKey> rows, ColumnBuffer& out) const {
    if (child_->extent() == 0) {
      for (size_t i = 0; i < rows.size(); ++i) out.AppendNull();
      return;
    }
    absl::FixedArray<RowKey, kChunkRows> entries(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      entries[i] = IsValid(start_ + rows[i]) ? IndexAt(start_ + rows[i]) : 0;
    }
    child_->Decode(entries, out);
  }

  const ArrowArray& array_;
  uint64_t start_;
  const void* validity_;
  char index_format_;
  bool has_large_offsets_;
  Layout layout_;
  std::unique_ptr<ArrowColumn> child_;  // A dictionary's entries, or a list's elements.
  std::shared_ptr<const void> owner_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const ColumnSource>> ReadArrowColumn(
    const DataType& type, const ArrowSchema& field, const ArrowArray& array, int64_t first,
    int64_t size, std::shared_ptr<const void> owner) {
  TICKSET_ASSIGN_OR_RETURN(std::shared_ptr<const ColumnSource> column,
                           ArrowColumn::Make(type, field, array, first, size, std::move(owner)));
  return column;
}

bool HasNulls(const ArrowArray& array) {
  const void* validity = ValidityOf(array);
  for (int64_t i = 0; validity != nullptr && i < array.length; ++i) {
    if (!TestBit(validity, array.offset + i)) return true;
  }
  return false;
}

}  // namespace tickset
