#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/debezium_values.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/json_rows.h"
#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

using Shape = JsonWalker::Shape;

// What stands for a large value that an update left alone: in text, bytes, an array of text, a map
// and an array of integers.
bool IsUnavailable(const TextCell& cell) {
  constexpr std::string_view kForms[] = {
      "__debezium_unavailable_value",
      "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==", R"(["__debezium_unavailable_value"])",
      R"({"__debezium_unavailable_value":"__debezium_unavailable_value"})",
      ("[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,"
       "108,117,101]")};
  return std::ranges::count(kForms, cell.text()) > 0;
}

class DebeziumRows final : public JsonRows {
 public:
  DebeziumRows(const JsonSelection& selection, NameCollector* collector, Block& block,
               const LogOptions& options, std::string& table)
      : JsonRows(selection, collector, block), options_(options), table_(table) {}

  absl::Status Add(std::string_view line, uint64_t number) override {
    // Names are noted on a second walk, when the event is known to be of the right table.
    NameCollector* collector = std::exchange(collector_, nullptr);
    const absl::Status read = Read(line);
    collector_ = collector;
    TICKSET_RETURN_IF_ERROR(read);
    if (event_.is_tombstone || event_.op == "m") return absl::OkStatus();
    if (event_.op.empty()) {
      return BadData("the line has no 'op', so it is not a Debezium change event");
    }
    TICKSET_ASSIGN_OR_RETURN(const bool is_wanted, CheckTable());
    if (!is_wanted) return absl::OkStatus();
    if (collector_ != nullptr) TICKSET_RETURN_IF_ERROR(Read(line));

    if (event_.op == "t") return AppendLine(LineOp::kClear, row_, number);
    if (event_.op == "d") {
      if (!event_.has_before) {
        return BadData("the delete has no 'before', so its row cannot be told; the table needs a ",
                       "primary key or REPLICA IDENTITY FULL");
      }
      return AppendLine(LineOp::kDelete, before_, number);
    }
    if (event_.op != "c" && event_.op != "r" && event_.op != "u") {
      return BadData("column 'op': ", Quoted(event_.op), " is not one of c, r, u, d and t");
    }
    if (!event_.has_after) return BadData("the event has no 'after'");
    const bool changes_id = event_.op == "u" && ChangesId();
    if (changes_id || event_.op != "u") TICKSET_RETURN_IF_ERROR(CompleteNewRow());
    if (changes_id) {
      TICKSET_RETURN_IF_ERROR(AppendLine(LineOp::kDelete, before_, number));
    }
    return AppendLine(LineOp::kPut, row_, number);
  }

 private:
  struct Event {
    std::string op;
    std::string table_parts[3];
    bool is_tombstone = true;
    bool has_schema = false;
    bool has_before = false;
    bool has_after = false;
  };

  // A member that a row lacks is told from a null one by having no text at all.
  static constexpr std::string_view kAbsent{};
  static bool IsAbsent(const TextCell& cell) { return cell.data == nullptr; }

  absl::Status Read(std::string_view line) {
    event_ = {};
    for (Cells* cells : {&row_, &before_, &envelope_}) {
      cells->assign(selection_.columns.size(), {kAbsent, TextCell::Kind::kNull});
    }
    absl::Status schema_status;
    TICKSET_RETURN_IF_ERROR(walker_.Walk(
        line, [&](std::string_view path, Shape shape) { return Enter(path, shape); },
        [&](std::string_view path, TextCell cell, Shape) {
          if (path == "schema") {
            schema_status = ReadSchema(cell);
          } else if (path != "payload") {
            Visit(absl::StripPrefix(path, "payload."), cell);
          }
        }));
    return schema_status;
  }

  bool Enter(std::string_view path, Shape shape) {
    if (path == "payload") return true;
    if (path == "schema") return false;
    absl::ConsumePrefix(&path, "payload.");
    if (path == "before") return event_.has_before = true;
    if (path == "after") return event_.has_after = true;
    if (path == "source") return true;
    if (!absl::ConsumePrefix(&path, "before.")) absl::ConsumePrefix(&path, "after.");
    return ShouldEnter(path, shape);
  }

  void Visit(std::string_view path, TextCell cell) {
    event_.is_tombstone = false;
    if (absl::ConsumePrefix(&path, "after.")) return Set(path, cell, row_);
    if (absl::ConsumePrefix(&path, "before.")) return Set(path, cell, before_);
    if (path == "before" || path == "after") return;
    if (path == "op") event_.op = cell.text();
    if (path == "source.db") event_.table_parts[0] = cell.text();
    if (path == "source.schema") event_.table_parts[1] = cell.text();
    if (path == "source.table") event_.table_parts[2] = cell.text();
    Set(path, cell, envelope_);
  }

  absl::Status ReadSchema(TextCell schema) {
    event_.has_schema = !schema.is_null();
    if (!event_.has_schema || schema.text() == schema_text_) return absl::OkStatus();
    schema_text_ = schema.text();
    TICKSET_ASSIGN_OR_RETURN(const DebeziumTypes types, ParseDebeziumSchema(schema_text_));
    schema_types_.clear();
    for (const std::string& name : selection_.names) {
      const auto found = types.find(name);
      schema_types_.push_back(found == types.end() ? std::nullopt : std::optional(found->second));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> CheckTable() {
    std::string table;
    for (const std::string& part : event_.table_parts) {
      if (!part.empty()) absl::StrAppend(&table, table.empty() ? "" : ".", part);
    }
    const std::string& picked = options_.table;
    if (!picked.empty() && !absl::EndsWithIgnoreCase("." + table, "." + picked)) return false;
    if (table_.empty() && collector_ != nullptr && !table.empty()) table_ = table;
    if (table == table_ || table.empty()) return true;
    return BadData("the event is of table ", Quoted(table), " and those before it are of ",
                   Quoted(table_), "; pick one with --table");
  }

  bool ChangesId() const {
    bool differs = false;
    for (size_t i = 0; i < row_.size(); ++i) {
      if (!selection_.columns[i].is_id) continue;
      if (before_[i].is_null()) return false;
      differs |= before_[i].text() != row_[i].text();
    }
    return differs;
  }

  // Under a new id there is no old value to keep.
  absl::Status CompleteNewRow() {
    for (size_t i = 0; i < row_.size(); ++i) {
      if (!IsUnavailable(row_[i])) continue;
      if (before_[i].is_null() || IsUnavailable(before_[i])) {
        return BadData("column ", Quoted(selection_.names[i]),
                       " is unavailable in a new row; the table needs REPLICA IDENTITY FULL");
      }
      row_[i] = before_[i];
    }
    return absl::OkStatus();
  }

  absl::Status AppendLine(LineOp op, Cells cells, uint64_t number) {
    std::vector<size_t> unchanged;
    for (size_t i = 0; i < cells.size(); ++i) {
      const bool is_id = selection_.columns[i].is_id;
      if (IsAbsent(cells[i])) cells[i] = envelope_[i];
      if (is_id && op != LineOp::kClear && IsAbsent(cells[i])) {
        return BadData("the event has no column ", Quoted(selection_.names[i]),
                       ", which --id names");
      }
      if (op == LineOp::kPut && !is_id && IsUnavailable(cells[i])) {
        unchanged.push_back(i);
        cells[i] = {};
      }
      TICKSET_RETURN_IF_ERROR(Decode(i, cells[i]));
    }
    for (const size_t column : unchanged) block_.unchanged.push_back({block_.size, column});
    block_.ops.push_back(op);
    Append(cells, number);
    return absl::OkStatus();
  }

  // The schema says how a value is encoded. Without one, --types does.
  absl::Status Decode(size_t column, TextCell& cell) {
    const std::optional<DataType>& declared =
        event_.has_schema ? schema_types_[column] : selection_.columns[column].type;
    if (event_.has_schema && block_.size == 0) block_.columns[column].declared = declared;
    const DataType type = declared.value_or(TypeId::kDouble);
    if (cell.is_null() || (event_.has_schema && type.id == TypeId::kString))
      return absl::OkStatus();
    const bool is_string = cell.kind == TextCell::Kind::kString;
    std::optional<std::string> text = DecodeScaledDecimal(cell.text());
    if (!text && type.id == TypeId::kDecimal && is_string) {
      TICKSET_ASSIGN_OR_RETURN(text, DecodeDecimalString(column, cell.text(), type.scale));
    } else if ((type.id == TypeId::kDate || type.id == TypeId::kTimestamp) && !is_string) {
      // A schema gives the unit, as TIMESTAMP_MS does, but a plain TIMESTAMP does not.
      const bool has_unit =
          event_.has_schema || type.id == TypeId::kDate || type.unit != TimeUnit::kMicro;
      if (has_unit) text = DecodeTime(cell.text(), type);
    }
    if (text) cell = {block_.store->Copy(*text), TextCell::Kind::kValue};
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<std::string>> DecodeDecimalString(size_t column,
                                                                 std::string_view text,
                                                                 int scale) const {
    const std::string_view form =
        event_.has_schema ? "base64" : std::string_view(options_.decimals);
    if (form == "digits") return std::nullopt;
    std::optional<std::string> decoded = DecodeDecimal(text, scale);
    if (!decoded || form == "base64" || !std::ranges::all_of(text, absl::ascii_isdigit))
      return decoded;
    return BadData("column ", Quoted(selection_.names[column]), ": ", Quoted(text),
                   " reads in two ways; give --decimals digits or --decimals base64");
  }

  const LogOptions& options_;
  std::string& table_;
  Event event_;
  Cells before_;
  Cells envelope_;
  std::string schema_text_;
  std::vector<std::optional<DataType>> schema_types_;
};

}  // namespace

std::unique_ptr<JsonRows> MakeDebeziumRows(const JsonSelection& selection, NameCollector* collector,
                                           Block& block, const LogOptions& options,
                                           std::string& table) {
  return std::make_unique<DebeziumRows>(selection, collector, block, options, table);
}

}  // namespace tickset::io
