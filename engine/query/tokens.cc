#include "tickset/engine/query/tokens.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "tickset/aggregation/column/value.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset::query {
namespace {

bool StartsWord(unsigned char c) { return absl::ascii_isalpha(c) || c == '_' || c >= 0x80; }
bool ContinuesWord(unsigned char c) { return StartsWord(c) || absl::ascii_isdigit(c) || c == '.'; }
bool IsDigitAt(std::string_view text, size_t i) {
  return i < text.size() && absl::ascii_isdigit(text[i]);
}

size_t SkipDigits(std::string_view text, size_t i) {
  while (IsDigitAt(text, i)) ++i;
  return i;
}

size_t NumberLength(std::string_view text) {
  size_t length = SkipDigits(text, 0);
  if (text.substr(length).starts_with('.')) length = SkipDigits(text, length + 1);
  for (const std::string_view mark : {"e", "e+", "e-"}) {
    if (absl::StartsWithIgnoreCase(text.substr(length), mark) &&
        IsDigitAt(text, length + mark.size())) {
      return SkipDigits(text, length + mark.size());
    }
  }
  return length;
}

size_t SymbolLength(std::string_view text) {
  for (const std::string_view pair : {"<=", ">=", "<>", "!=", "==", "||", "//", "::", "**", "--"}) {
    if (text.starts_with(pair)) return 2;
  }
  return 1;
}

absl::StatusOr<Token> TakeToken(std::string_view& text) {
  Token token;
  if (text[0] == '\'' || text[0] == '"') {
    token.kind = text[0] == '"' ? Token::Kind::kQuotedName : Token::Kind::kString;
    TICKSET_ASSIGN_OR_RETURN(token.text, TakeQuoted(text));
    return token;
  }
  size_t length = 0;
  if (IsDigitAt(text, text[0] == '.' ? 1 : 0)) {
    token.kind = Token::Kind::kNumber;
    length = NumberLength(text);
  } else if (StartsWord(text[0])) {
    token.kind = Token::Kind::kWord;
    while (length < text.size() && ContinuesWord(text[length])) ++length;
  } else {
    token.kind = Token::Kind::kSymbol;
    length = SymbolLength(text);
  }
  token.text = text.substr(0, length);
  text.remove_prefix(length);
  return token;
}

}  // namespace

bool Token::Is(std::string_view spelling) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) && absl::EqualsIgnoreCase(text, spelling);
}

absl::StatusOr<std::vector<Token>> Tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (std::string_view rest = text; !(rest = absl::StripLeadingAsciiWhitespace(rest)).empty();) {
    const size_t begin = text.size() - rest.size();
    TICKSET_ASSIGN_OR_RETURN(tokens.emplace_back(), TakeToken(rest));
    tokens.back().begin = begin;
    tokens.back().end = text.size() - rest.size();
  }
  tokens.push_back({.begin = text.size(), .end = text.size()});
  return tokens;
}

absl::StatusOr<std::string> TakeQuoted(std::string_view& text) {
  const char quote = text[0];
  std::string content;
  for (size_t i = 1; i < text.size(); ++i) {
    const bool is_quote = text[i] == quote;
    if (is_quote) ++i;
    if (is_quote && !text.substr(i).starts_with(quote)) {
      text.remove_prefix(i);
      return content;
    }
    content += text[i];
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the quote before ", Quote(text.substr(1)), " is never closed"));
}

std::string Quote(std::string_view text) {
  return DescribeValue(TypeId::kString, std::string(text));
}

std::string Excerpt(std::string_view text) {
  const std::string quoted = Quote(text);
  const std::string_view inner = std::string_view(quoted).substr(1, quoted.size() - 2);
  return absl::StrCat("`", absl::StrReplaceAll(inner, {{"\\'", "'"}, {"\\\"", "\""}}), "`");
}

}  // namespace tickset::query
