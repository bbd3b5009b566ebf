// Chooses the source table for a log.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tickset/engine/query/plan.h"
#include "tickset/engine/query/syntax.h"
#include "tickset/engine/query/times.h"

namespace tickset::query {

struct ParsedSource {
  std::vector<std::string> id;
  bool has_ops = false;
  std::optional<uint64_t> last_rows;
  std::optional<TimeSpan> last_span;
  std::string time;
};

absl::StatusOr<ParsedSource> ParseSource(const SourceText& text);

// What Graph::AddSource needs.
struct PlannedSource {
  // Adds the window's time to `lines` if that is computed. A failure leaves them as they were.
  absl::Status Complete(Lines& lines) const;

  Schema schema;
  SourceKind kind;
  // A window must know a row's time as it arrives. So a time that is not a column of the lines is
  // computed ahead of the source, as the last column of `schema`.
  std::optional<ComputedColumn> time;
};

// The window's time may be one of `definitions`.
absl::StatusOr<PlannedSource> PlanSource(const ParsedSource& source, const Schema& line_schema,
                                         absl::Span<const NamedSyntax> definitions);

}  // namespace tickset::query
