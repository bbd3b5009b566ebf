#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/aggregation/column/arrow_column.h"
#include "tickset/aggregation/column/arrow_format.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset {
namespace {

TypeId TaggedBinaryType(const char* metadata) {
  const auto take_size = [&] {
    int32_t size;
    std::memcpy(&size, std::exchange(metadata, metadata + sizeof(size)), sizeof(size));
    return size;
  };
  const auto take_text = [&] {
    const int32_t size = take_size();
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (int32_t pairs = metadata == nullptr ? 0 : take_size(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    for (const auto& [tag, id] : arrow_format::kTypeTags) {
      if (key == arrow_format::kTypeKey && value == tag) return id;
    }
  }
  return TypeId::kBinary;
}

absl::StatusOr<DataType> ImportType(const ArrowSchema& field) {
  const std::string format = field.format == nullptr ? "" : field.format;
  if (field.dictionary != nullptr) {
    TICKSET_ASSIGN_OR_RETURN(const DataType values, ImportType(*field.dictionary));
    return values.id == TypeId::kBinary ? TaggedBinaryType(field.metadata) : values;
  }
  for (const auto& spelling : arrow_format::kSpellings) {
    if (spelling.format != format) continue;
    return DataType(spelling.id == TypeId::kBinary ? TaggedBinaryType(field.metadata)
                                                   : spelling.id);
  }
  if (format.size() >= 4 && format.starts_with("ts") && format[3] == ':') {
    if (const size_t unit = arrow_format::kTimeUnits.find(format[2]); unit != std::string::npos) {
      return DataType::Timestamp(static_cast<TimeUnit>(unit), format.substr(4));
    }
  }
  if (format.starts_with("d:")) {
    const std::vector<std::string> parts = absl::StrSplit(format.substr(2), ',');
    int precision = 0;
    int scale = 0;
    if ((parts.size() == 2 || (parts.size() == 3 && parts[2] == "128")) &&
        absl::SimpleAtoi(parts[0], &precision) && absl::SimpleAtoi(parts[1], &scale)) {
      return DataType::Decimal(precision, scale);
    }
  }
  if ((format == "+l" || format == "+L") && field.n_children == 1) {
    TICKSET_ASSIGN_OR_RETURN(DataType element, ImportType(*field.children[0]));
    return DataType::List(std::move(element));
  }
  return absl::UnimplementedError(absl::StrCat("Arrow type '", format, "' is not supported"));
}

absl::Status InColumn(const std::string& name, const absl::Status& status) {
  return {status.code(), absl::StrCat("column '", name, "': ", status.message())};
}

// `children` gets the position of each field.
absl::StatusOr<Schema> ImportFields(const ArrowSchema& schema,
                                    const std::function<bool(const std::string&)>& is_needed,
                                    std::vector<int64_t>& children) {
  if (schema.release == nullptr) return absl::InvalidArgumentError("the Arrow schema is released");
  if (schema.format == nullptr || std::string_view(schema.format) != "+s") {
    return absl::InvalidArgumentError("a batch must be an Arrow struct array");
  }
  Schema fields;
  for (int64_t i = 0; i < schema.n_children; ++i) {
    const ArrowSchema& child = *schema.children[i];
    std::string name = child.name == nullptr ? "" : child.name;
    absl::StatusOr<DataType> type = ImportType(child);
    if (!type.ok() && is_needed && !is_needed(name)) continue;
    if (!type.ok()) return InColumn(name, type.status());
    children.push_back(i);
    fields.push_back({std::move(name), *std::move(type)});
  }
  TICKSET_RETURN_IF_ERROR(CheckSchema(fields));
  return fields;
}

}  // namespace

absl::StatusOr<Schema> ImportSchema(const ArrowSchema& schema) {
  std::vector<int64_t> children;
  return ImportFields(schema, {}, children);
}

absl::StatusOr<Batch> ImportBatch(const ArrowSchema& schema, ArrowArray* array,
                                  const std::function<bool(const std::string&)>& is_needed) {
  if (array->release == nullptr) return absl::InvalidArgumentError("the Arrow array is released");
  const std::shared_ptr<ArrowArray> owner(new ArrowArray(std::exchange(*array, {})),
                                          [](ArrowArray* moved) {
                                            moved->release(moved);
                                            delete moved;
                                          });
  std::vector<int64_t> children;
  TICKSET_ASSIGN_OR_RETURN(Schema fields, ImportFields(schema, is_needed, children));
  if (owner->n_children != schema.n_children || owner->length < 0 || owner->offset < 0) {
    return absl::InvalidArgumentError("the Arrow array does not match its schema");
  }
  if (HasNulls(*owner)) return absl::InvalidArgumentError("a batch cannot have null rows");
  Batch::SharedColumns columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    auto column =
        ReadArrowColumn(fields[i].type, *schema.children[children[i]],
                        *owner->children[children[i]], owner->offset, owner->length, owner);
    if (!column.ok()) return InColumn(fields[i].name, column.status());
    columns.push_back(*std::move(column));
  }
  return Batch::FromColumns(std::move(fields), std::move(columns), owner->length);
}

}  // namespace tickset
