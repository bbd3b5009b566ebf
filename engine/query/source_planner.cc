#include "tickset/engine/query/source_planner.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/binder.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/conform.h"
#include "tickset/engine/query/names.h"
#include "tickset/engine/query/parsed_view.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

absl::Status ParseWindow(const SourceText& text, ParsedSource& source) {
  if (!source.id.empty() || source.has_ops) {
    return absl::InvalidArgumentError("a window takes each line as a new row, with no id or op");
  }
  if (int64_t rows = 0; absl::SimpleAtoi(text.last, &rows)) {
    if (!text.time.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("a window over time needs a unit, as in ", rows, "s or ", rows, "m"));
    }
    if (rows <= 0) return absl::InvalidArgumentError("a window must keep at least one row");
    source.last_rows = rows;
    return absl::OkStatus();
  }
  TICKSET_ASSIGN_OR_RETURN(source.last_span, ParseSpan(text.last));
  if (text.time.empty()) {
    return absl::InvalidArgumentError("a window over a span needs a time column");
  }
  TICKSET_ASSIGN_OR_RETURN(const std::vector<std::string> names, ParseNameList(text.time));
  if (names.size() > 1) return absl::InvalidArgumentError("a window has one time column");
  source.time = names[0];
  return absl::OkStatus();
}

absl::Status PlanSpanWindow(const ParsedSource& source, absl::Span<const NamedSyntax> definitions,
                            PlannedSource& planned) {
  TICKSET_ASSIGN_OR_RETURN(const Scope rows, Scope::OfRows(planned.schema, definitions));
  TICKSET_ASSIGN_OR_RETURN(const Scope::Entry column, rows.Find(source.time));
  const absl::StatusOr<Expression> time = AsTime(column.value);
  TICKSET_RETURN_IF_ERROR(InText(column.name, time.status()));
  LastSpanSource window{column.name};
  TICKSET_ASSIGN_OR_RETURN(window.span, source.last_span->In(time->type));
  if (!column.is_column || !IsTime(column.value.type)) {
    while (FindColumn(planned.schema, window.time).ok()) window.time += "#";
    planned.schema.push_back({window.time, time->type});
    planned.time = ToColumn(*time, planned.schema.back(), Excerpt(column.name));
  }
  planned.kind = window;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ParsedSource> ParseSource(const SourceText& text) {
  ParsedSource source{.has_ops = text.has_ops};
  TICKSET_ASSIGN_OR_RETURN(source.id, ParseNameLists(text.id));
  if (!text.last.empty()) {
    TICKSET_RETURN_IF_ERROR(ParseWindow(text, source));
  } else if (!text.time.empty()) {
    return absl::InvalidArgumentError("a time column needs the span of a window, such as 5m");
  }
  return source;
}

absl::StatusOr<PlannedSource> PlanSource(const ParsedSource& source, const Schema& line_schema,
                                         absl::Span<const NamedSyntax> definitions) {
  PlannedSource planned{line_schema};
  if (source.last_span) {
    TICKSET_RETURN_IF_ERROR(PlanSpanWindow(source, definitions, planned));
  } else if (source.last_rows) {
    planned.kind = LastRowsSource{*source.last_rows};
  } else if (!source.id.empty()) {
    const std::vector<std::string> names = ColumnNames(line_schema);
    KeyedSource keyed;
    for (const std::string& id : source.id) {
      TICKSET_ASSIGN_OR_RETURN(const size_t position, MatchName(names, id));
      keyed.id.push_back(names[position]);
    }
    planned.kind = std::move(keyed);
  } else if (source.has_ops) {
    planned.kind = BagSource{};
  }
  return planned;
}

absl::Status PlannedSource::Complete(Lines& lines) const {
  if (!time) return absl::OkStatus();
  const Batch& given = lines.cells;
  TICKSET_RETURN_IF_ERROR(CheckColumns({schema.begin(), schema.end() - 1}, given.columns()));
  Batch::SharedColumns columns;
  for (size_t i = 0; i + 1 < schema.size(); ++i) columns.push_back(ShareColumn(given, i));
  TICKSET_ASSIGN_OR_RETURN(columns.emplace_back(), ComputeColumn(*time, given));
  TICKSET_ASSIGN_OR_RETURN(lines.cells,
                           Batch::FromColumns(schema, std::move(columns), given.size()));
  return absl::OkStatus();
}

}  // namespace tickset::query
