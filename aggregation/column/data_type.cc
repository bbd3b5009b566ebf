#include "tickset/aggregation/column/data_type.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace tickset {

DataType DataType::Decimal(int precision, int scale) {
  DataType type(TypeId::kDecimal);
  type.precision = precision;
  type.scale = scale;
  return type;
}

DataType DataType::Timestamp(TimeUnit unit, std::string zone) {
  DataType type(TypeId::kTimestamp);
  type.unit = unit;
  type.zone = std::move(zone);
  return type;
}

DataType DataType::List(DataType element) {
  DataType type(TypeId::kList);
  type.element = std::make_shared<const DataType>(std::move(element));
  return type;
}

std::string DataType::ToString() const {
  static constexpr const char* kNames[] = {
      "BOOLEAN",   "TINYINT",   "SMALLINT", "INTEGER", "BIGINT", "UTINYINT",
      "USMALLINT", "UINTEGER",  "UBIGINT",  "FLOAT",   "DOUBLE", "DECIMAL",
      "DATE",      "TIMESTAMP", "VARCHAR",  "BLOB",    "BITMAP", "BITMAP64"};
  static constexpr const char* kUnits[] = {"_S", "_MS", "", "_NS"};
  if (id == TypeId::kList) return element == nullptr ? "[]" : element->ToString() + "[]";
  std::string name = kNames[static_cast<size_t>(id)];
  if (id == TypeId::kDecimal) absl::StrAppend(&name, "(", precision, ",", scale, ")");
  if (id == TypeId::kTimestamp) name += kUnits[static_cast<size_t>(unit)];
  if (!zone.empty()) absl::StrAppend(&name, " WITH TIME ZONE '", zone, "'");
  return name;
}

bool DataType::operator==(const DataType& other) const {
  return id == other.id && precision == other.precision && scale == other.scale &&
         unit == other.unit && zone == other.zone &&
         (element && other.element ? *element == *other.element : element == other.element);
}

absl::StatusOr<size_t> FindColumn(const Schema& schema, std::string_view name) {
  for (size_t i = 0; i < schema.size(); ++i) {
    if (schema[i].name == name) return i;
  }
  return absl::NotFoundError(absl::StrCat("there is no column '", std::string(name), "'"));
}

static absl::Status CheckType(const DataType& type) {
  if (type.id == TypeId::kList) {
    if (type.element == nullptr) return absl::InvalidArgumentError("a list needs an element type");
    return CheckType(*type.element);
  }
  if (type.id == TypeId::kDecimal &&
      (type.precision < 1 || type.precision > DataType::kMaxPrecision || type.scale < 0 ||
       type.scale > DataType::kMaxPrecision)) {
    return absl::InvalidArgumentError(
        absl::StrCat(type.ToString(), " needs a precision of 1 to 38 and a scale of 0 to 38"));
  }
  return absl::OkStatus();
}

absl::Status CheckSchema(const Schema& schema) {
  absl::flat_hash_set<std::string> names;
  for (const Field& field : schema) {
    if (!names.insert(field.name).second) {
      return absl::InvalidArgumentError(absl::StrCat("two columns are named '", field.name, "'"));
    }
    if (const absl::Status status = CheckType(field.type); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("column '", field.name, "': ", status.message()));
    }
  }
  return absl::OkStatus();
}

}  // namespace tickset
