#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tickset/engine/io/log_options.h"
#include "tickset/engine/io/origin.h"
#include "tickset/engine/io/reading.h"

namespace tickset::io {

// What a query does with a column, which decides what may be guessed about it.
struct ColumnUse {
  bool is_id = false;
  bool is_key = false;   // Values that differ must stay apart, as they must in an id.
  bool is_read = false;  // Its values matter, and not only which of them are equal.
  bool needs_number = false;
};

// The readings that a column's cells have not yet refuted, narrowest first. Which is first at the
// end does not depend on the order of the cells. A value type.
class TypeGuess {
 public:
  struct Clues {
    ColumnUse use;
    Spelling spelling;
    bool suggests_decimal_comma = false;
    std::optional<DataType> forced;    // By the user.
    std::optional<DataType> declared;  // By the file.
  };

  explicit TypeGuess(const Clues& clues);

  const Clues& clues() const { return clues_; }
  const DataType& type() const;
  bool has_seen_no_value() const { return candidates_.front().is_for_no_values; }
  // If every cell so far reads in two ways, and so is kept as text: the option that would decide.
  std::string_view doubt() const { return candidates_.front().doubt; }

  // As ReadCells, with the first reading.
  size_t Read(absl::Span<const TextCell> cells, ColumnBuffer& out) const;

  // Drops readings until the first is one that gets furthest through `cells`, and returns whether
  // any was dropped. The new first has not seen earlier cells, so they must be read again.
  bool Narrow(absl::Span<const TextCell> cells, const Origin& origin);

  // For a column with no values so far: the type to give it, and whether values of it may come.
  void AssumeType(const DataType& type, bool may_have_values);

  // The cell that made the column text.
  struct Witness {
    std::string place;
    std::string text;
    bool follows_values = false;  // Cells before it had another type.
  };
  const std::optional<Witness>& witness() const { return witness_; }

 private:
  struct Candidate {
    Reading reading;
    // With a rival, the candidate stands while cells fit both.
    std::optional<Reading> rival;
    std::string_view doubt;
    bool is_for_no_values = false;
  };

  void Add(Reading reading);
  void AddNumbers(const Reading& base);
  void AddExactNumbers(Reading base);
  void AddTimes(const Reading& base);
  void AddDateFormats(const Reading& base);
  static size_t Reach(const Candidate& candidate, absl::Span<const TextCell> cells);

  Clues clues_;
  std::vector<Candidate> candidates_;
  std::optional<Witness> witness_;
};

}  // namespace tickset::io
