#include "tickset/engine/io/debezium_values.h"

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/cell_text.h"
#include "tickset/engine/io/json_record.h"

namespace tickset::io {
namespace {

// Every scalar of a JSON object, by its path.
class Members {
 public:
  static absl::StatusOr<Members> Parse(std::string_view object) {
    const std::string padded = absl::StrCat(object, std::string(JsonWalker::kPadding, ' '));
    Members members;
    TICKSET_RETURN_IF_ERROR(JsonWalker().Walk(
        {padded.data(), object.size()}, [](auto, auto) { return true; },
        [&](std::string_view path, TextCell cell, auto) { members.text_[path] = cell.text(); }));
    return members;
  }

  size_t size() const { return text_.size(); }
  // Empty if there is no such member.
  std::string_view operator[](std::string_view path) const {
    const auto found = text_.find(path);
    return found == text_.end() ? std::string_view() : found->second;
  }

 private:
  absl::flat_hash_map<std::string, std::string> text_;
};

std::optional<int> ParseScale(std::string_view text) {
  int scale = 0;
  if (!absl::SimpleAtoi(text, &scale) || scale < -DataType::kMaxPrecision ||
      scale > DataType::kMaxPrecision) {
    return std::nullopt;
  }
  return scale;
}

std::optional<DataType> TypeOfField(const Members& schema, const std::string& field) {
  const std::string_view name = schema[field + "name"];
  if (name.ends_with(".Decimal")) {
    const std::optional<int> scale = ParseScale(schema[field + "parameters.scale"]);
    if (scale && *scale >= 0) return DataType::Decimal(DataType::kMaxPrecision, *scale);
  }
  if (name.ends_with(".Date")) return TypeId::kDate;
  if (name.ends_with(".Timestamp")) return DataType::Timestamp(TimeUnit::kMilli);
  if (name.ends_with(".MicroTimestamp")) return DataType::Timestamp(TimeUnit::kMicro);
  if (name.ends_with(".NanoTimestamp")) return DataType::Timestamp(TimeUnit::kNano);
  if (name.ends_with(".ZonedTimestamp")) return DataType::Timestamp(TimeUnit::kMicro, "UTC");
  const std::string_view type = schema[field + "type"];
  if (type == "double" || type == "float" || name.ends_with(".VariableScaleDecimal")) {
    return TypeId::kDouble;
  }
  if (type == "boolean") return TypeId::kBool;
  if (type == "string") return TypeId::kString;
  if (type.starts_with("int")) return TypeId::kInt64;
  return std::nullopt;
}

}  // namespace

absl::StatusOr<DebeziumTypes> ParseDebeziumSchema(std::string_view schema) {
  TICKSET_ASSIGN_OR_RETURN(const Members members, Members::Parse(schema));
  DebeziumTypes types;
  for (size_t part = 0;; ++part) {
    const std::string_view part_name = members[absl::StrCat("fields.", part, ".field")];
    if (part_name.empty()) return types;
    for (size_t column = 0; part_name == "after"; ++column) {
      const std::string field = absl::StrCat("fields.", part, ".fields.", column, ".");
      const std::string_view name = members[field + "field"];
      if (name.empty()) break;
      if (const auto type = TypeOfField(members, field)) types[name] = *type;
    }
  }
}

std::optional<std::string> DecodeDecimal(std::string_view text, int scale) {
  std::string bytes;
  if (text.size() % 4 != 0 || text.find('.') != std::string_view::npos ||
      !absl::Base64Unescape(text, &bytes) || bytes.empty() || bytes.size() > sizeof(Int128)) {
    return std::nullopt;
  }
  // Big-endian two's complement.
  UInt128 bits = static_cast<int8_t>(bytes.front()) < 0 ? ~UInt128{0} : 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<uint8_t>(byte);
  std::string digits;
  AppendDecimal(static_cast<Int128>(bits), scale, digits);
  return digits;
}

std::optional<std::string> DecodeScaledDecimal(std::string_view object) {
  if (!object.starts_with("{\"scale\"")) return std::nullopt;
  const absl::StatusOr<Members> members = Members::Parse(object);
  if (!members.ok() || members->size() != 2) return std::nullopt;
  const std::optional<int> scale = ParseScale((*members)["scale"]);
  return scale ? DecodeDecimal((*members)["value"], *scale) : std::nullopt;
}

std::optional<std::string> DecodeTime(std::string_view text, const DataType& type) {
  int64_t count = 0;
  int32_t days = 0;
  const bool is_date = type.id == TypeId::kDate;
  if (!(is_date ? absl::SimpleAtoi(text, &days) : absl::SimpleAtoi(text, &count))) {
    return std::nullopt;
  }
  std::string time;
  const void* cell = is_date ? static_cast<const void*>(&days) : &count;
  CellText(type).Append({.size = 1, .values = cell}, 0, time);
  return time;
}

}  // namespace tickset::io
