#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/aggregation/column/arrow_format.h"
#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

// What an exported schema or array owns. A consumer may move children out before releasing it.
template <typename Node>
struct Owned {
  explicit Owned(size_t child_count) : children(child_count) {
    for (Node& child : children) child_pointers.push_back(&child);
  }
  Owned(const Owned&) = delete;
  ~Owned() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  static void HandOver(std::unique_ptr<Owned> owned, Node* node) {
    node->n_children = static_cast<int64_t>(owned->children.size());
    node->children = owned->child_pointers.data();
    node->private_data = owned.release();
    node->release = [](Node* released) {
      delete static_cast<Owned*>(released->private_data);
      released->release = nullptr;
    };
  }

  std::vector<Node> children;
  std::vector<Node*> child_pointers;
  std::vector<char> buffers[3];
  const void* buffer_pointers[3] = {};
};

void AppendBytes(const void* bytes, size_t size, std::vector<char>& out) {
  out.insert(out.end(), static_cast<const char*>(bytes), static_cast<const char*>(bytes) + size);
}

void AppendInt32(size_t number, std::vector<char>& out) {
  const auto narrow = static_cast<int32_t>(number);
  AppendBytes(&narrow, sizeof(narrow), out);
}

std::string FormatOf(const DataType& type) {
  if (type.id == TypeId::kDecimal) return absl::StrCat("d:", type.precision, ",", type.scale);
  if (type.id == TypeId::kTimestamp) {
    return std::string("ts") + arrow_format::kTimeUnits[size_t(type.unit)] + ":" + type.zone;
  }
  for (const auto& [format, id] : arrow_format::kSpellings) {
    if (id == type.id) return std::string(format);
  }
  return "+l";
}

std::vector<char> MetadataOf(const DataType& type) {
  std::vector<char> metadata;
  for (const auto& [tag, id] : arrow_format::kTypeTags) {
    if (id != type.id) continue;
    AppendInt32(1, metadata);
    for (const std::string_view text : {arrow_format::kTypeKey, tag}) {
      AppendInt32(text.size(), metadata);
      AppendBytes(text.data(), text.size(), metadata);
    }
  }
  return metadata;
}

void ExportNode(const std::string& format, const Field& field, const Schema& children,
                ArrowSchema* out) {
  auto owned = std::make_unique<Owned<ArrowSchema>>(children.size());
  auto& [format_text, name, metadata] = owned->buffers;
  AppendBytes(format.c_str(), format.size() + 1, format_text);
  AppendBytes(field.name.c_str(), field.name.size() + 1, name);
  metadata = MetadataOf(field.type);
  for (size_t i = 0; i < children.size(); ++i) {
    const DataType& type = children[i].type;
    Schema elements;
    if (type.element) elements.push_back({"item", *type.element});
    ExportNode(FormatOf(type), children[i], elements, &owned->children[i]);
    owned->children[i].flags = ARROW_FLAG_NULLABLE;
  }
  *out = {.format = format_text.data(),
          .name = name.data(),
          .metadata = metadata.empty() ? nullptr : metadata.data()};
  Owned<ArrowSchema>::HandOver(std::move(owned), out);
}

// Fills in one array, a run of cells at a time.
class ArrayWriter {
 public:
  explicit ArrayWriter(const DataType& type)
      : type_(type), owned_(std::make_unique<Owned<ArrowArray>>(type.element ? 1 : 0)) {
    if (type.element) elements_ = std::make_unique<ArrayWriter>(*type.element);
    if (type.is_bytes()) AppendInt32(0, owned_->buffers[1]);
  }

  // False if the offsets overflow.
  bool Append(const ColumnView& cells) {
    auto& [validity, values, bytes] = owned_->buffers;
    AppendBits(cells.size, [&](size_t i) { return cells.has_value(i); }, validity);
    for (size_t i = 0; cells.states && i < cells.size; ++i) nulls_ += !cells.has_value(i);
    if (type_.id == TypeId::kBool) {
      AppendBits(cells.size, [&](size_t i) { return cells.as<uint8_t>()[i] != 0; }, values);
    } else if (!type_.is_bytes()) {
      AppendBytes(cells.values, cells.size * type_.width(), values);
    }
    size_ += cells.size;
    for (size_t i = 0; type_.is_bytes() && i < cells.size; ++i) {
      if (cells.has_value(i) && !AppendContents(cells.as<std::string_view>()[i])) return false;
      const size_t end = elements_ ? elements_->size_ : bytes.size();
      if (end > size_t{std::numeric_limits<int32_t>::max()}) return false;
      AppendInt32(end, values);
    }
    return true;
  }

  void Finish(ArrowArray* out) {
    if (elements_) elements_->Finish(owned_->children.data());
    for (size_t i = nulls_ == 0 ? 1 : 0; i < 3; ++i) {
      owned_->buffers[i].reserve(1);  // Some consumers refuse a null pointer to no bytes.
      owned_->buffer_pointers[i] = owned_->buffers[i].data();
    }
    *out = {.length = static_cast<int64_t>(size_),
            .null_count = nulls_,
            .n_buffers = type_.is_bytes() && !elements_ ? 3 : 2,
            .buffers = owned_->buffer_pointers};
    Owned<ArrowArray>::HandOver(std::move(owned_), out);
  }

 private:
  template <typename Bit>
  void AppendBits(size_t count, Bit bit, std::vector<char>& out) const {
    out.resize((size_ + count + 7) / 8);
    char* bits = out.data();
    for (size_t i = 0, at = size_; i < count; ++i, ++at) bits[at / 8] |= int{bit(i)} << (at % 8);
  }

  bool AppendContents(std::string_view cell) {
    if (!elements_) {
      AppendBytes(cell.data(), cell.size(), owned_->buffers[2]);
      return true;
    }
    const DataType& element = *type_.element;
    scratch_.Reset(element);
    while (!cell.empty()) AppendFromSortKey(element, TakeSortKey(element, cell), scratch_);
    return elements_->Append(scratch_.view());
  }

  const DataType& type_;
  std::unique_ptr<Owned<ArrowArray>> owned_;
  std::unique_ptr<ArrayWriter> elements_;
  ColumnBuffer scratch_;
  size_t size_ = 0;
  int64_t nulls_ = 0;
};

absl::Status ExportColumn(const Batch& batch, size_t column, ArrowArray* out) {
  const Field& field = batch.schema()[column];
  ArrayWriter writer(field.type);
  absl::Status status;
  ColumnBuffer scratch;
  ForEachChunk(batch.size(), [&](RowKeys rows) {
    if (!status.ok()) return;
    const ColumnView cells = batch.columns()[column]->Read(rows, scratch);
    status = CheckCells(batch.schema(), batch.columns(), column, rows, cells);
    if (status.ok() && !writer.Append(cells)) {
      status = absl::OutOfRangeError(absl::StrCat(
          "column '", field.name, "' is too large for one Arrow array; export it in slices"));
    }
  });
  if (status.ok()) writer.Finish(out);
  return status;
}

}  // namespace

void ExportSchema(const Schema& schema, ArrowSchema* out) { ExportNode("+s", {}, schema, out); }

absl::Status ExportBatch(const Batch& batch, ArrowArray* out) {
  auto owned = std::make_unique<Owned<ArrowArray>>(batch.schema().size());
  for (size_t i = 0; i < batch.schema().size(); ++i) {
    TICKSET_RETURN_IF_ERROR(ExportColumn(batch, i, &owned->children[i]));
  }
  *out = {.length = static_cast<int64_t>(batch.size()),
          .n_buffers = 1,
          .buffers = owned->buffer_pointers};
  Owned<ArrowArray>::HandOver(std::move(owned), out);
  return absl::OkStatus();
}

}  // namespace tickset
