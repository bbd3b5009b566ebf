#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/debezium_values.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/json_rows.h"
#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

using Shape = JsonWalker::Shape;

// What stands for a large value that an update left alone: as text, and as base64 for bytes.
bool IsUnavailable(const TextCell& cell) {
  return cell.text() == "__debezium_unavailable_value" ||
         cell.text() == "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==";
}

class DebeziumRows final : public JsonRows {
 public:
  DebeziumRows(const JsonSelection& selection, NameCollector* collector, Block& block,
               const std::string& picked, std::string& table)
      : JsonRows(selection, collector, block), picked_(picked), table_(table) {}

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
    if (event_.op == "u" && ChangesId()) {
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
    if (!picked_.empty() && !absl::EndsWithIgnoreCase("." + table, "." + picked_)) return false;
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

  absl::Status AppendLine(LineOp op, Cells cells, uint64_t number) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const bool is_id = selection_.columns[i].is_id;
      if (IsAbsent(cells[i])) cells[i] = envelope_[i];
      if (is_id && op != LineOp::kClear && IsAbsent(cells[i])) {
        return BadData("the event has no column ", Quoted(selection_.names[i]),
                       ", which --id names");
      }
      if (op == LineOp::kPut && !is_id && IsUnavailable(cells[i])) {
        block_.unchanged.push_back({.line = block_.size, .column = i});
        cells[i] = {};
      }
      Decode(i, cells[i]);
    }
    block_.ops.push_back(op);
    Append(cells, number);
    return absl::OkStatus();
  }

  // The schema says how a value is encoded. Without one, --types does.
  void Decode(size_t column, TextCell& cell) {
    const std::optional<DataType>& type =
        event_.has_schema ? schema_types_[column] : selection_.columns[column].type;
    if (event_.has_schema && block_.size == 0) block_.columns[column].declared = type;
    if (cell.is_null()) return;
    const bool is_string = cell.kind == TextCell::Kind::kString;
    std::optional<std::string> text = DecodeScaledDecimal(cell.text());
    if (!text && type && type->id == TypeId::kDecimal && is_string) {
      text = DecodeDecimal(cell.text(), type->scale);
    } else if (type && (type->id == TypeId::kDate || type->id == TypeId::kTimestamp) &&
               !is_string) {
      // A schema gives the unit, but --types TIMESTAMP does not.
      if (event_.has_schema || type->id == TypeId::kDate) text = DecodeTime(cell.text(), *type);
    }
    if (text) cell = {block_.store->Copy(*text), TextCell::Kind::kValue};
  }

  const std::string& picked_;
  std::string& table_;
  Event event_;
  Cells before_;
  Cells envelope_;
  std::string schema_text_;
  std::vector<std::optional<DataType>> schema_types_;
};

}  // namespace

std::unique_ptr<JsonRows> MakeDebeziumRows(const JsonSelection& selection, NameCollector* collector,
                                           Block& block, const std::string& picked,
                                           std::string& table) {
  return std::make_unique<DebeziumRows>(selection, collector, block, picked, table);
}

}  // namespace tickset::io
