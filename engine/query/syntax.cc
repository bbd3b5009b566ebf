#include "tickset/engine/query/syntax.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/names.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

using Kind = Syntax::Kind;

// How tightly operators bind, as in DuckDB.
enum Level {
  kLoosest,
  kOr,
  kAnd,
  kNot,
  kIs,
  kCompare,
  kIn,
  kConcat,
  kAdd,
  kTimes,
  kPower,
  kSign,
  kCast
};

struct Infix {
  std::string_view spelling;
  Level level;
  std::string_view function;
};

constexpr Infix kInfixes[] = {
    {"or", kOr, "OR"},       {"and", kAnd, "AND"},        {"is", kIs, "IS"},
    {"=", kCompare, "="},    {"==", kCompare, "="},       {"<>", kCompare, "<>"},
    {"!=", kCompare, "<>"},  {"<", kCompare, "<"},        {"<=", kCompare, "<="},
    {">", kCompare, ">"},    {">=", kCompare, ">="},      {"not", kIn, "NOT"},
    {"in", kIn, "IN"},       {"between", kIn, "BETWEEN"}, {"like", kIn, "LIKE"},
    {"ilike", kIn, "ILIKE"}, {"||", kConcat, "||"},       {"+", kAdd, "+"},
    {"-", kAdd, "-"},        {"*", kTimes, "*"},          {"/", kTimes, "/"},
    {"//", kTimes, "//"},    {"%", kTimes, "%"},          {"^", kPower, "pow"},
    {"**", kPower, "pow"},   {"::", kCast, "CAST"},
};

// Precedence climbing. The first mistake is kept and moves the parser to the end of its tokens,
// where every rule returns at once, so the rules need not check each other.
class Parser {
 public:
  Parser(std::string_view text, std::vector<Token> tokens)
      : text_(text), tokens_(std::move(tokens)) {}

  absl::StatusOr<Syntax> ParseAll() {
    Syntax syntax = Expression(kLoosest);
    if (Peek().kind == Token::Kind::kWord && syntax.kind == Kind::kColumn) {
      Expected("an operator (a name with spaces needs \"double quotes\")");
    }
    if (Peek().kind != Token::Kind::kEnd) Expected("an operator");
    if (!status_.ok()) return status_;
    return syntax;
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& Take() {
    const Token& token = Peek();
    if (token.kind != Token::Kind::kEnd) ++next_;
    return token;
  }
  bool Accept(std::string_view spelling) { return Peek().Is(spelling) && Take().Is(spelling); }
  void Expect(std::string_view spelling) {
    if (!Accept(spelling)) Expected(spelling);
  }

  void Fail(const absl::Status& status) {
    status_.Update(status);
    next_ = tokens_.size() - 1;
  }
  void Expected(std::string_view what) {
    const std::string_view rest = text_.substr(Peek().begin);
    Fail(absl::InvalidArgumentError(
        absl::StrCat("expected ", what, " at ", rest.empty() ? "the end" : Excerpt(rest))));
  }
  void CheckDepth(int depth) {
    if (depth <= kMaxDepth) return;
    Fail(absl::InvalidArgumentError(
        absl::StrCat("an expression may nest at most ", kMaxDepth, " levels deep")));
  }

  // The source from the token `first` to the last one taken.
  std::string_view TextFrom(size_t first) const {
    if (next_ <= first) return {};
    return text_.substr(tokens_[first].begin, tokens_[next_ - 1].end - tokens_[first].begin);
  }

  // Makes `operand` the first argument of a call that takes its place.
  static void Wrap(Syntax& operand, std::string_view function) {
    Syntax call{Kind::kCall, std::string(function)};
    call.arguments.push_back(std::move(operand));
    operand = std::move(call);
  }

  // Completes a call whose arguments have all been read.
  void Finish(Syntax& call, size_t first) {
    const bool is_chain = call.name.starts_with("CASE") || call.name == "coalesce" ||
                          call.name == "least" || call.name == "greatest";
    for (const Syntax& argument : call.arguments) {
      call.depth = std::max(call.depth, argument.depth + 1);
    }
    if (is_chain) call.depth += static_cast<int>(call.arguments.size() / 2);
    call.text = TextFrom(first);
    CheckDepth(call.depth);
  }

  const Infix* PeekInfix() const {
    const auto* found = std::find_if(std::begin(kInfixes), std::end(kInfixes),
                                     [&](const Infix& infix) { return Peek().Is(infix.spelling); });
    return found == std::end(kInfixes) ? nullptr : found;
  }

  // An expression whose operators all bind more tightly than `outer`.
  Syntax Expression(Level outer) {
    const size_t first = next_;
    CheckDepth(++nesting_);
    Syntax left = Prefixed();
    for (const Infix* infix = PeekInfix(); infix && infix->level > outer; infix = PeekInfix()) {
      Take();
      const bool is_negated = Continue(left, *infix);
      Finish(left, first);
      if (is_negated) {
        Wrap(left, "NOT");
        Finish(left, first);
      }
    }
    --nesting_;
    return left;
  }

  // Reads what follows an infix operator into `left`. Returns whether a NOT applies to the whole.
  bool Continue(Syntax& left, const Infix& infix) {
    if (infix.function == "NOT") {
      const Infix* negated = PeekInfix();
      if (negated == nullptr || negated->level != kIn || negated == &infix) {
        Expected("IN, BETWEEN or LIKE");
        return false;
      }
      Take();
      return !Continue(left, *negated);
    }
    Wrap(left, infix.function);
    if (infix.function == "IS") return ContinueIs(left);
    if (infix.function == "CAST") {
      ReadType(left);
    } else if (infix.function == "IN") {
      Expect("(");
      ReadArguments(left);
    } else {
      left.arguments.push_back(Expression(infix.level));
    }
    if (infix.function == "BETWEEN") {
      Expect("AND");
      left.arguments.push_back(Expression(infix.level));
    }
    return false;
  }

  bool ContinueIs(Syntax& test) {
    const bool has_not = Accept("NOT");
    if (Accept("NULL")) {
      test.name = "IS NULL";
      return has_not;
    }
    test.name = "IS NOT DISTINCT FROM";
    if (Peek().Is("TRUE") || Peek().Is("FALSE")) {
      test.arguments.push_back(Primary());
      return has_not;
    }
    if (!Accept("DISTINCT")) Expected("NULL, TRUE, FALSE or DISTINCT FROM");
    Expect("FROM");
    test.arguments.push_back(Expression(kIs));
    return !has_not;
  }

  Syntax Prefixed() {
    const size_t first = next_;
    const bool is_not = Peek().Is("NOT");
    if (!is_not && !Peek().Is("-") && !Peek().Is("+")) return Primary();
    const bool is_minus = Take().Is("-");
    Syntax operand = Expression(is_not ? kNot : kSign);
    if (is_minus && operand.kind == Kind::kNumber && !operand.name.starts_with('-')) {
      operand.name.insert(0, "-");
    } else if (is_not || is_minus) {
      Wrap(operand, is_not ? "NOT" : "-");
      Finish(operand, first);
    }
    return operand;
  }

  Syntax Primary() {
    if (Accept("(")) {
      Syntax inner = Expression(kLoosest);
      Expect(")");
      return inner;
    }
    switch (Peek().kind) {
      case Token::Kind::kNumber:
        return {Kind::kNumber, Take().text};
      case Token::Kind::kString:
        return {Kind::kString, Take().text};
      case Token::Kind::kQuotedName:
        return {Kind::kColumn, Take().text};
      case Token::Kind::kWord:
        return Word();
      default:
        Expected("a value");
        return {};
    }
  }

  // Other keywords are not reserved, so a column may be called end, date or timestamp.
  Syntax Word() {
    const size_t first = next_;
    const Token& word = Take();
    Syntax syntax{Kind::kCall, absl::AsciiStrToLower(word.text)};
    if (word.Is("NULL")) return {Kind::kNull};
    if (word.Is("TRUE") || word.Is("FALSE")) return {Kind::kBool, syntax.name};
    if (word.Is("INTERVAL") &&
        (Peek().kind == Token::Kind::kString || Peek().kind == Token::Kind::kNumber)) {
      return Interval();
    }
    if (word.Is("CASE")) {
      ReadCase(syntax);
    } else if (Accept("(")) {
      ReadCall(syntax);
    } else if (Peek().kind == Token::Kind::kString) {
      SetCast(syntax, word.text);
      syntax.arguments.push_back(Primary());
    } else {
      return {Kind::kColumn, word.text};
    }
    Finish(syntax, first);
    return syntax;
  }

  // A span of time is text, so INTERVAL '5 minutes' and INTERVAL 5 MINUTE are '5 minutes'.
  Syntax Interval() {
    Syntax span{Kind::kString, Take().text};
    if (!span.name.empty() && absl::ascii_isdigit(span.name.back())) {
      if (Peek().kind != Token::Kind::kWord) Expected("a unit of time");
      absl::StrAppend(&span.name, " ", Take().text);
    }
    return span;
  }

  void ReadCase(Syntax& call) {
    call.name = Peek().Is("WHEN") ? "CASE WHEN" : "CASE";
    if (!Peek().Is("WHEN")) call.arguments.push_back(Expression(kLoosest));
    do {
      Expect("WHEN");
      call.arguments.push_back(Expression(kLoosest));
      Expect("THEN");
      call.arguments.push_back(Expression(kLoosest));
    } while (Peek().Is("WHEN"));
    call.arguments.push_back(Accept("ELSE") ? Expression(kLoosest) : Syntax());
    Expect("END");
  }

  // What follows the opening bracket of a call.
  void ReadCall(Syntax& call) {
    if (call.name == "cast" || call.name == "try_cast") {
      call.arguments.push_back(Expression(kLoosest));
      Expect("AS");
      ReadType(call);
      Expect(")");
    } else if (call.name == "count" && Accept("*")) {
      Expect(")");
    } else if (!Accept(")")) {
      if (call.name == "count" && !Peek(1).Is(")") && Accept("DISTINCT")) {
        call.name = "count_distinct";
      }
      ReadArguments(call);
    }
  }

  void ReadArguments(Syntax& call) {
    do {
      call.arguments.push_back(Expression(kLoosest));
    } while (Accept(","));
    if (Peek().kind == Token::Kind::kWord && call.arguments.back().kind == Kind::kColumn) {
      Expected(") (a name with spaces needs \"double quotes\")");
    }
    Expect(")");
  }

  void ReadType(Syntax& cast) {
    const size_t first = next_;
    if (Peek().kind != Token::Kind::kWord) Expected("a type");
    Take();
    for (const std::string_view word : {"PRECISION", "WITH", "WITHOUT", "TIME", "ZONE"}) {
      Accept(word);
    }
    if (Accept("(")) {
      while (Peek().kind == Token::Kind::kNumber || Peek().Is(",")) Take();
      Expect(")");
    }
    SetCast(cast, TextFrom(first));
  }

  void SetCast(Syntax& cast, std::string_view type_name) {
    const absl::StatusOr<DataType> type = ParseType(type_name);
    if (!type.ok()) return Fail(type.status());
    cast.kind = Kind::kCast;
    cast.type = *type;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  int nesting_ = 0;
  absl::Status status_;
};

// Takes NAME= from the front of `text`, unless the first = belongs to the expression.
std::optional<std::string> TakeName(std::string_view& text) {
  std::string_view rest = text;
  std::string name;
  if (rest.starts_with('"')) {
    name = TakeQuoted(rest).value_or("");
    rest = absl::StripLeadingAsciiWhitespace(rest);
  } else {
    const size_t length = std::min(rest.find_first_of("=(\"'<>!"), rest.size());
    name = absl::StripTrailingAsciiWhitespace(rest.substr(0, length));
    rest.remove_prefix(length);
    if (absl::StartsWithIgnoreCase(name, "CASE ")) return std::nullopt;
  }
  if (name.empty() || !absl::ConsumePrefix(&rest, "=") || rest.starts_with('=')) {
    return std::nullopt;
  }
  text = rest;
  return name;
}

}  // namespace

absl::StatusOr<Syntax> ParseExpression(std::string_view text) {
  // Each level keeps its own text, so this also bounds the memory of a tree.
  constexpr size_t kLongest = 100'000;
  if (text.size() > kLongest) {
    return absl::InvalidArgumentError(
        absl::StrCat("an expression may have at most ", kLongest, " bytes"));
  }
  TICKSET_ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(text));
  TICKSET_ASSIGN_OR_RETURN(Syntax syntax, Parser(text, std::move(tokens)).ParseAll());
  syntax.text = absl::StripAsciiWhitespace(text);
  return syntax;
}

absl::StatusOr<NamedSyntax> ParseNamedExpression(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const std::optional<std::string> name = TakeName(text);
  TICKSET_ASSIGN_OR_RETURN(Syntax syntax, ParseExpression(text));
  return NamedSyntax{name.value_or(std::string(text)), name.has_value(), std::move(syntax)};
}

}  // namespace tickset::query
