#include "tickset/engine/query/binder.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/decimals.h"
#include "tickset/engine/query/functions.h"
#include "tickset/engine/query/names.h"
#include "tickset/engine/query/tokens.h"

namespace tickset::query {
namespace {

using Literal = Expression::Literal;

// Definitions that build on each other can pass the parser's limit, which sees one at a time.
constexpr int kMaxHeight = 6 * kMaxDepth;
// These two can double with each definition.
constexpr uint64_t kMaxBranches = 4096;
constexpr size_t kMaxConstantBytes = size_t{1} << 20;

absl::Status CheckSize(const Expression& value) {
  if (value.height > kMaxHeight) {
    return absl::InvalidArgumentError("this nests too deeply, counting the definitions it uses");
  }
  if (value.branches > kMaxBranches) {
    return absl::InvalidArgumentError(absl::StrCat("this has over ", kMaxBranches,
                                                   " branches, counting each use of a definition"));
  }
  const auto* text = value.constant ? std::get_if<std::string>(&*value.constant) : nullptr;
  if (text != nullptr && text->size() > kMaxConstantBytes) {
    return absl::InvalidArgumentError("a constant may have at most 1 MiB");
  }
  return absl::OkStatus();
}

Expression MakeLiteral(const DataType& type, Value value, Literal literal) {
  Expression constant = Constant(type, std::move(value));
  constant.literal = literal;
  return constant;
}

// 1 is an integer, 1.5 a decimal and 1e3 a double.
Expression NumberLiteral(const std::string& text) {
  const size_t point = text.find('.');
  const int scale = point == std::string::npos ? 0 : static_cast<int>(text.size() - point - 1);
  const auto digits = static_cast<int>(
      std::count_if(text.begin(), text.end(), [](char c) { return c != '.' && c != '-'; }));
  if (text.find_first_of("eE") != std::string::npos || digits > DataType::kMaxPrecision) {
    return Constant(TypeId::kDouble, std::strtod(text.c_str(), nullptr));
  }
  const Int128 value = *ParseDecimal(text, scale);
  if (point != std::string::npos) return Constant(DataType::Decimal(digits, scale), value);
  const DataType type = value == static_cast<int32_t>(value)    ? DataType(TypeId::kInt32)
                        : value == static_cast<int64_t>(value)  ? DataType(TypeId::kInt64)
                        : value == static_cast<uint64_t>(value) ? DataType(TypeId::kUInt64)
                                                                : DataType::Decimal(digits, 0);
  return MakeLiteral(type, value, Literal::kInteger);
}

Bound Apply(const Syntax& call, Expressions arguments) {
  if (call.kind == Syntax::Kind::kCall) return AllScalarFunctions().at(call.name).bind(arguments);
  if (call.name != "try_cast") return Cast(arguments[0], call.type);
  if (arguments[0].literal != Literal::kNull) arguments[0].literal = Literal::kNone;
  TICKSET_ASSIGN_OR_RETURN(const Expression cast, Cast(arguments[0], call.type));
  return NullOnFailure(arguments[0], cast);
}

}  // namespace

absl::StatusOr<Scope> Scope::OfRows(const Schema& schema,
                                    absl::Span<const NamedSyntax> definitions) {
  Scope scope("column");
  for (const Field& field : schema) scope.Define({field.name, Input(field), /*is_column=*/true});
  for (const NamedSyntax& definition : definitions) {
    TICKSET_ASSIGN_OR_RETURN(Expression value, scope.Bind(definition.syntax));
    scope.Define({definition.name, std::move(value)});
  }
  return scope;
}

void Scope::Define(Entry entry) {
  entry.value.literal = Literal::kNone;
  const auto hidden = std::find(names_.begin(), names_.end(), entry.name);
  if (hidden != names_.end()) {
    entries_[hidden - names_.begin()] = std::move(entry);
    return;
  }
  names_.push_back(entry.name);
  entries_.push_back(std::move(entry));
}

void Scope::DefineAggregate(const Syntax& call, Expression value) {
  aggregates_.emplace(&call, std::move(value));
}

absl::StatusOr<Scope::Entry> Scope::Find(std::string_view name) const {
  TICKSET_ASSIGN_OR_RETURN(const size_t position, MatchName(names_, name, kind_));
  return entries_[position];
}

absl::StatusOr<Expression> Scope::Bind(const Syntax& syntax) const {
  switch (syntax.kind) {
    case Syntax::Kind::kNull:
      return MakeLiteral(TypeId::kInt32, Null{}, Literal::kNull);
    case Syntax::Kind::kBool:
      return Constant(TypeId::kBool, Int128{syntax.name == "true"});
    case Syntax::Kind::kNumber:
      return NumberLiteral(syntax.name);
    case Syntax::Kind::kString:
      return MakeLiteral(TypeId::kString, syntax.name, Literal::kText);
    case Syntax::Kind::kColumn: {
      TICKSET_ASSIGN_OR_RETURN(Entry entry, Find(syntax.name));
      return std::move(entry.value);
    }
    default:
      return BindCall(syntax);
  }
}

absl::StatusOr<Expression> Scope::BindCall(const Syntax& call) const {
  if (const auto found = aggregates_.find(&call); found != aggregates_.end()) return found->second;
  Expressions arguments;
  for (const Syntax& argument : call.arguments) {
    TICKSET_ASSIGN_OR_RETURN(arguments.emplace_back(), Bind(argument));
  }
  Bound bound = Apply(call, std::move(arguments));
  TICKSET_RETURN_IF_ERROR(InText(call.text, bound.ok() ? CheckSize(*bound) : bound.status()));
  return bound;
}

absl::Status InText(std::string_view text, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("in ", Excerpt(text), ": ", status.message())};
}

}  // namespace tickset::query
