#include "tickset/engine/io/line_builder.h"

#include <algorithm>

#include "tickset/engine/io/cell_text.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/whole_column.h"

namespace tickset::io {
namespace {

// A typed column that is wanted in another type goes by way of text, so that one set of rules
// and messages serves every format.
std::vector<TextCell> ToText(const ColumnSource& source, size_t size, TextStore& store) {
  const WholeColumn whole(source, size);
  const ColumnView& view = whole.view();
  const CellText writer(source.type());
  const bool is_text = source.type().id == TypeId::kString || source.type().id == TypeId::kBinary;
  std::vector<TextCell> cells(size);
  std::string text;
  for (size_t i = 0; i < size; ++i) {
    if (!view.has_value(i)) continue;
    if (is_text) {
      cells[i] = {store.Copy(view.as<std::string_view>()[i]), TextCell::Kind::kString};
    } else {
      text.clear();
      writer.Append(view, i, text);
      cells[i] = {store.Copy(text), TextCell::Kind::kValue};
    }
  }
  return cells;
}

std::shared_ptr<const ColumnSource> Own(const DataType& type, ColumnBuffer cells,
                                        std::shared_ptr<TextStore> store) {
  struct Owner {
    ArrayColumn column;
    ColumnBuffer cells;
    std::shared_ptr<TextStore> store;
  };
  const ColumnView view = cells.view();
  const auto owner = std::make_shared<Owner>(ArrayColumn(type, view), std::move(cells),
                                             type.is_bytes() ? std::move(store) : nullptr);
  return {owner, &owner->column};
}

std::vector<uint32_t> FindChanges(const ColumnSource& source, size_t size) {
  const WholeColumn whole(source, size);
  const ColumnView& view = whole.view();
  std::vector<uint32_t> changes;
  VisitCellWidth(source.type(), [&]<typename T>(T) {
    const T* cells = view.as<T>();
    for (size_t i = 1; i < size; ++i) {
      if (view.state(i) != view.state(i - 1) || (view.has_value(i) && cells[i] != cells[i - 1])) {
        changes.push_back(i);
      }
    }
  });
  return changes;
}

}  // namespace

Schema LineBuilder::schema() const {
  Schema schema;
  for (size_t i = 0; i < line_columns; ++i) {
    schema.push_back({.name = columns[i].name, .type = columns[i].guess.type()});
  }
  return schema;
}

void LineBuilder::ReadOps(Block& block) const {
  if (!op_column.empty() && block.size > 0) {
    block.ops.resize(block.size);
    const auto read = [&](auto word_at) {
      for (size_t i = 0; i < block.size; ++i) {
        const std::optional<LineOp> op = op_names.Find(word_at(i));
        if (!op) [[unlikely]] {
          return block.FailAt(
              i, BadData("column ", Quoted(op_column), ": ", op_names.Explain(word_at(i))));
        }
        block.ops[i] = *op;
      }
    };
    Block::Column& words = block.columns.back();
    if (words.typed && words.typed->type().is_bytes()) {
      const WholeColumn whole(*words.typed, block.size);
      const ColumnView view = whole.view();
      read([&](size_t i) { return view.has_value(i) ? view.as<std::string_view>()[i] : ""; });
    } else {
      if (words.typed) words.text = ToText(*words.typed, block.size, *block.store);
      read([cells = words.text.data()](size_t i) { return cells[i].text(); });
    }
  }
  for (const size_t row : block.short_rows) {
    if (row < block.size && (!has_id || block.ops.empty() || block.ops[row] != LineOp::kDelete)) {
      block.FailAt(row, BadData("the line has fewer fields than the header"));
    }
  }
}

absl::Span<const TextCell> LineBuilder::TextOf(Block& block, size_t column) const {
  Block::Column& cells = block.columns[column];
  if (cells.typed) cells.text = ToText(*cells.typed, block.size, *block.store);
  // A delete by id may have anything in its other cells.
  if (has_id && column < line_columns && !columns[column].use.is_id && !block.ops.empty()) {
    for (size_t i = 0; i < block.size; ++i) {
      cells.text[i].kind =
          block.ops[i] == LineOp::kPut ? cells.text[i].kind : TextCell::Kind::kNull;
    }
  }
  return absl::MakeConstSpan(cells.text).first(block.size);
}

void LineBuilder::Guess(Block block) {
  ReadOps(block);
  for (size_t i = 0; i < columns.size() && block.size > 0; ++i) {
    const auto& typed = block.columns[i].typed;
    if (typed && typed->type() == columns[i].guess.type()) continue;
    columns[i].guess.Narrow(TextOf(block, i), block.origin);
  }
}

absl::Status LineBuilder::Misfit(const GuessedColumn& column, const TextCell& cell,
                                 bool could_widen) const {
  const std::string subject =
      absl::StrCat("column ", Quoted(column.name), ": ", Quoted(cell.text()));
  const std::string type = column.guess.type().ToString();
  if (!IsUtf8(cell.text())) {
    return BadData(subject,
                   " is not UTF-8; name the file's encoding, as in --encoding windows-1252");
  }
  if (column.is_forced) return BadData(subject, " is not a ", type);
  if (could_widen) {
    return BadData(subject, " does not fit ", type,
                   ", which was guessed from the first lines, and a ",
                   "pipe cannot be read again; give the type with --types ", column.name, ":TYPE");
  }
  if (is_debezium && cell.kind == TextCell::Kind::kString) {
    return BadData(subject,
                   " is not a number. If it is a decimal in base64, its scale is not known",
                   " without a schema: give it with --types '", column.name, ":DECIMAL(18,2)'");
  }
  if (cell.kind == TextCell::Kind::kString) {
    return BadData(subject, " is a string where a number is needed; to read such strings as ",
                   "numbers, use --types ", column.name, ":DOUBLE");
  }
  if (column.use.is_id || column.use.is_key) {
    return BadData(subject,
                   " is not a number spelled like those before it, so two keys could become",
                   " one; to allow that, use --types ", column.name, ":DOUBLE");
  }
  return BadData(subject, " is not a number, or is not written like those before it");
}

LineBuilder::Built LineBuilder::Build(Block block) const {
  ReadOps(block);
  Built built;
  Batch::SharedColumns sources;
  for (size_t i = 0; i < columns.size() && block.size > 0; ++i) {
    const DataType& type = columns[i].guess.type();
    if (const auto& typed = block.columns[i].typed; typed && typed->type() == type) {
      sources.push_back(typed);
      continue;
    }
    const absl::Span<const TextCell> cells = TextOf(block, i);
    ColumnBuffer values(type);
    if (const size_t fitting = columns[i].guess.Read(cells, values); fitting < cells.size()) {
      TypeGuess wider = columns[i].guess;
      const bool could_widen =
          wider.Narrow(can_reread ? cells : cells.first(fitting + 1), block.origin);
      if (could_widen && can_reread) {
        if (built.widened.empty()) built.widened = columns;
        built.widened[i].guess = std::move(wider);
      } else {
        block.FailAt(fitting, Misfit(columns[i], cells[fitting], could_widen));
      }
    }
    sources.push_back(Own(type, std::move(values), block.store));
  }

  LogChunk& chunk = built.chunk;
  chunk.origin = std::move(block.origin);
  chunk.progress = block.progress;
  chunk.failure = block.failure;
  if (!built.widened.empty() || block.size == 0) return built;
  if (columns.size() > line_columns) {
    const GuessedColumn& tick = columns.back();
    chunk.tick_starts = FindChanges(*sources.back(), block.size);
    chunk.ticks =
        *Batch::FromColumns({{tick.name, tick.guess.type()}}, {sources.back()}, block.size);
    sources.pop_back();
  }
  chunk.lines.cells = *Batch::FromColumns(schema(), std::move(sources), block.size);
  if (!block.ops.empty()) block.ops.resize(block.size);
  chunk.lines.ops = std::move(block.ops);
  std::erase_if(block.unchanged, [&](const Lines::Cell& cell) {
    return cell.column >= line_columns || cell.line >= block.size;
  });
  chunk.lines.unchanged = std::move(block.unchanged);
  return built;
}

}  // namespace tickset::io
