// Values in and out of `tickset bitmap`, as text.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tickset/engine/cli/bitmap.h"
#include "tickset/engine/io/output_file.h"

namespace tickset::cli {

// Consecutive rows of the input, valid during the call that is given them.
struct TextRows {
  using Column = std::vector<std::optional<std::string_view>>;

  std::vector<Column> columns;
  // As messages give it: "calls.txt, line 7".
  std::function<std::string(size_t row)> place;
};

using VisitRows = absl::FunctionRef<absl::Status(const TextRows&)>;

// Reads the named columns of the tables in `flags`. No type is guessed, so text stays as typed.
absl::Status ReadColumns(const BitmapFlags& flags, const std::vector<std::string>& names,
                         VisitRows visit);

// Reads one column: `flags.column`, or else whole lines, of which the blank ones are null.
absl::Status ReadValues(const BitmapFlags& flags, VisitRows visit);

// Writes one value a line. On a terminal, control characters are written as escapes.
class LineWriter {
 public:
  static absl::StatusOr<LineWriter> Open(const std::string& path);

  absl::Status Write(std::string_view line);
  absl::Status Flush();
  absl::Status Commit();

 private:
  std::unique_ptr<io::OutputFile> file_;
  bool is_terminal_ = false;
  std::string pending_;
};

}  // namespace tickset::cli
