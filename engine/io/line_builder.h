// From a file's blocks to typed lines.
#pragma once

#include <string>
#include <vector>

#include "tickset/engine/io/log_chunk.h"
#include "tickset/engine/io/log_file.h"
#include "tickset/engine/io/op_names.h"
#include "tickset/engine/io/type_guess.h"

namespace tickset::io {

struct GuessedColumn {
  std::string name;
  ColumnUse use;
  TypeGuess guess;
  bool is_forced = false;
};

// A block's columns are those of the lines, then the tick's and the op's if there are such.
// Const calls may run concurrently.
struct LineBuilder {
  // Narrows the guesses to fit the first rows of a log.
  void Guess(Block block);

  struct Built {
    LogChunk chunk;
    // Set, in place of any lines, if a cell needs a wider type and the log can be read again.
    std::vector<GuessedColumn> widened;
  };
  Built Build(Block block) const;

  Schema schema() const;

  std::vector<GuessedColumn> columns;  // Without the op's.
  size_t line_columns = 0;
  std::string op_column;
  OpNames op_names;
  bool has_id = false;
  bool can_reread = false;
  bool is_debezium = false;

 private:
  void ReadOps(Block& block) const;
  absl::Span<const TextCell> TextOf(Block& block, size_t column) const;
  absl::Status Misfit(const GuessedColumn& column, const TextCell& cell, bool could_widen) const;
};

}  // namespace tickset::io
