#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tickset::query {

struct Token {
  enum class Kind : uint8_t { kWord, kQuotedName, kNumber, kString, kSymbol, kEnd };

  // Whether this is that symbol, or that word in any letter case.
  bool Is(std::string_view spelling) const;

  Kind kind = Kind::kEnd;
  std::string text;  // Without its quotes.
  size_t begin = 0;
  size_t end = 0;
};

// The tokens of SQL-style `text`, and then one of kEnd.
absl::StatusOr<std::vector<Token>> Tokenize(std::string_view text);

// Takes from the front of `text` what its first character quotes. A doubled quote stands for one.
absl::StatusOr<std::string> TakeQuoted(std::string_view& text);

// A user's text as messages show it: quoted, escaped and cut short.
std::string Quote(std::string_view text);
// The same for the text of an expression, whose own quotes stay as they were typed.
std::string Excerpt(std::string_view text);

}  // namespace tickset::query
