#include "tickset/engine/query/functions.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/casts.h"
#include "tickset/engine/query/logic.h"
#include "tickset/rowset/roaring.h"

namespace tickset::query {
namespace {

using Binder = std::function<Bound(const Expressions&)>;
using Arguments = const Expressions&;
constexpr size_t kAny = ScalarFunction::kAny;

Binder OfOneType(Binder bind) {
  return [bind = std::move(bind)](Arguments in) -> Bound {
    TICKSET_ASSIGN_OR_RETURN(const Expressions unified, Unify(in));
    return bind(unified);
  };
}

// As in DuckDB, text may be tested for equality with a number, though not for order.
Binder OfEquatable(Binder bind) {
  return [bind = OfOneType(std::move(bind))](Expressions in) -> Bound {
    Expressions numbers;
    std::copy_if(in.begin(), in.end(), std::back_inserter(numbers), [](const Expression& value) {
      return !value.type.is_bytes() && value.literal != Expression::Literal::kNull;
    });
    if (numbers.empty()) return bind(in);
    TICKSET_ASSIGN_OR_RETURN(DataType type, CommonType(numbers));
    if (type.is_integer() && type.id != TypeId::kUInt64) type = TypeId::kInt64;
    for (Expression& value : in) {
      if (value.type.id != TypeId::kString) continue;
      TICKSET_ASSIGN_OR_RETURN(value, Cast(value, type));
    }
    return bind(in);
  };
}

Binder OfConditions(Binder bind) {
  return [bind = std::move(bind)](Expressions in) -> Bound {
    for (Expression& value : in) {
      TICKSET_ASSIGN_OR_RETURN(value, AsCondition(value));
    }
    return bind(in);
  };
}

Bound Equals(Arguments in) {
  return OfEquatable([](Arguments same) { return Equal(same[0], same[1]); })(in);
}

// Conditions and values in turn, and then the value for the remaining rows.
Bound CaseWhen(Arguments in) {
  Expressions values;
  for (size_t i = 1; i < in.size(); i += 2) values.push_back(in[i]);
  values.push_back(in.back());
  TICKSET_ASSIGN_OR_RETURN(values, Unify(values));
  Expression result = values.back();
  for (size_t i = values.size() - 1; i-- > 0;) {
    TICKSET_ASSIGN_OR_RETURN(const Expression condition, AsCondition(in[2 * i]));
    result = Choose(condition, values[i], result);
  }
  return result;
}

Bound CaseOf(Arguments in) {
  Expressions branches(in.begin() + 1, in.end());
  for (size_t i = 0; i + 1 < branches.size(); i += 2) {
    TICKSET_ASSIGN_OR_RETURN(branches[i], Equals({in[0], branches[i]}));
  }
  return CaseWhen(branches);
}

Bound NullIf(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(const Expression equal, Equals(in));
  return Choose(equal, Constant(in[0].type, Null{}), in[0]);
}

// Combines the operands from the right.
Binder Folding(Expression (*combine)(const Expression&, const Expression&)) {
  return OfOneType([combine](Arguments in) {
    Expression result = in.back();
    for (size_t i = in.size() - 1; i-- > 0;) result = combine(in[i], result);
    return result;
  });
}

Expression Least(const Expression& a, const Expression& b) {
  return Choose(Or(IsNull(b), AtMost(a, b)), a, b);
}

Expression Greatest(const Expression& a, const Expression& b) {
  return Choose(Or(IsNull(b), AtMost(b, a)), a, b);
}

void AddLogic(ScalarFunctions& all) {
  all["NOT"] = {1, 1, OfConditions([](Arguments in) { return Not(in[0]); })};
  all["AND"] = {2, 2, OfConditions([](Arguments in) { return And(in[0], in[1]); })};
  all["OR"] = {2, 2, OfConditions([](Arguments in) { return Or(in[0], in[1]); })};
  all["="] = {2, 2, Equals};
  all["<>"] = {2, 2, OfEquatable([](Arguments in) { return Not(Equal(in[0], in[1])); })};
  all["<="] = {2, 2, OfOneType([](Arguments in) { return AtMost(in[0], in[1]); })};
  all[">="] = {2, 2, OfOneType([](Arguments in) { return AtMost(in[1], in[0]); })};
  all["<"] = {2, 2, OfOneType([](Arguments in) { return Not(AtMost(in[1], in[0])); })};
  all[">"] = {2, 2, OfOneType([](Arguments in) { return Not(AtMost(in[0], in[1])); })};
  all["BETWEEN"] = {3, 3, OfOneType([](Arguments in) {
                      return And(AtMost(in[1], in[0]), AtMost(in[0], in[2]));
                    })};
  all["IN"] = {2, kAny,
               OfEquatable([](Arguments in) { return In(in[0], absl::MakeSpan(in).subspan(1)); })};
  all["IS NULL"] = {1, 1, [](Arguments in) { return IsNull(in[0]); }};
  all["IS NOT DISTINCT FROM"] = {2, 2,
                                 OfEquatable([](Arguments in) { return IsSame(in[0], in[1]); })};
  all["CASE WHEN"] = {3, kAny, CaseWhen};
  all["CASE"] = {4, kAny, CaseOf};
  all["if"] = {3, 3, CaseWhen};
  all["nullif"] = {2, 2, NullIf};
  all["coalesce"] = {1, kAny, Folding(Coalesce)};
  all["least"] = {1, kAny, Folding(Least)};
  all["greatest"] = {1, kAny, Folding(Greatest)};
}

Bound AsText(const Expression& value) {
  if (value.type.id != TypeId::kString && value.literal != Expression::Literal::kNull) {
    return Needs("text", value.type);
  }
  return Cast(value, TypeId::kString);
}

Bound AsInteger(const Expression& value) {
  if (!value.type.is_integer()) return Needs("an integer", value.type);
  return value;
}

ScalarFunction TextKernel(const char* kernel, TypeId result) {
  return {1, 1, [=](Arguments in) -> Bound {
            TICKSET_ASSIGN_OR_RETURN(const Expression text, AsText(in[0]));
            return Kernel(kernel, result, {text});
          }};
}

ScalarFunction TextTest(bool (*test)(std::string_view, std::string_view)) {
  return {2, 2, [test](Arguments in) -> Bound {
            TICKSET_ASSIGN_OR_RETURN(const Expression text, AsText(in[0]));
            TICKSET_ASSIGN_OR_RETURN(const Expression part, AsText(in[1]));
            return MapRows(TypeId::kBool, {text, part}, [test](const Row& row) {
              return Value(Int128{test(TextOf(row[0]), TextOf(row[1]))});
            });
          }};
}

ScalarFunction Like(Pattern kind) {
  return {2, 2, [kind](Arguments in) -> Bound {
            TICKSET_ASSIGN_OR_RETURN(const Expression text, AsText(in[0]));
            TICKSET_ASSIGN_OR_RETURN(const std::string pattern, ConstantText(in[1], "a pattern"));
            // A backslash escapes in Arrow, and is itself in DuckDB.
            return MatchesPattern(text, kind, absl::StrReplaceAll(pattern, {{"\\", "\\\\"}}));
          }};
}

Bound Concatenate(Arguments in) {
  TICKSET_ASSIGN_OR_RETURN(Expressions parts, CastAll(in, TypeId::kString));
  parts.push_back(Constant(TypeId::kString, std::string()));  // The separator.
  return Kernel("binary_join_element_wise", TypeId::kString, parts);
}

// Characters count from 1, or back from the end. A negative length reaches to the left.
Value SubstringOf(const Row& row) {
  const std::string& text = TextOf(row[0]);
  std::vector<size_t> starts;
  for (size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  const Int128 size = starts.size();
  starts.push_back(text.size());
  const Int128 position = WholeOf(row[1]);
  const Int128 from = position < 0 ? size + position : position - 1;
  const Int128 to = row.size() == 3 ? from + WholeOf(row[2]) : std::max(from, size);
  const auto offset = [&](Int128 i) { return starts[std::clamp<Int128>(i, 0, size)]; };
  const size_t begin = offset(std::min(from, to));
  return text.substr(begin, offset(std::max(from, to)) - begin);
}

Bound Substring(Expressions in) {
  for (size_t i = 0; i < in.size(); ++i) {
    TICKSET_ASSIGN_OR_RETURN(in[i], i == 0 ? AsText(in[i]) : AsInteger(in[i]));
  }
  return MapRows(TypeId::kString, in, SubstringOf);
}

Bound Length(Arguments in) {
  if (in[0].type.id != TypeId::kList) return TextKernel("utf8_length", TypeId::kInt64).bind(in);
  return MapRows(TypeId::kInt64, in,
                 [](const Row& row) { return Value(Int128{std::get<Row>(row[0]).size()}); });
}

void AddText(ScalarFunctions& all) {
  using Text = std::string_view;
  all["||"] = {2, 2, Concatenate};
  all["LIKE"] = Like(Pattern::kLike);
  all["ILIKE"] = Like(Pattern::kLikeInAnyCase);
  all["lower"] = TextKernel("utf8_lower", TypeId::kString);
  all["upper"] = TextKernel("utf8_upper", TypeId::kString);
  all["trim"] = TextKernel("utf8_trim_whitespace", TypeId::kString);
  all["length"] = {1, 1, Length};
  all["substr"] = all["substring"] = {2, 3, Substring};
  all["contains"] = TextTest([](Text a, Text b) { return a.find(b) != Text::npos; });
  all["starts_with"] = TextTest([](Text a, Text b) { return a.starts_with(b); });
  all["ends_with"] = TextTest([](Text a, Text b) { return a.ends_with(b); });
}

// The first argument is a bitmap of either width, as bytes or base64. The others are integers.
Binder OfBitmap(TypeId result, Int128 (*function)(const RowSet& ids, const Row& arguments)) {
  return [=](Arguments in) -> Bound {
    const DataType& type = in[0].type;
    if (!type.is_bytes() || type.id == TypeId::kList) return Needs("a bitmap", type);
    if (in.size() > 1) TICKSET_RETURN_IF_ERROR(AsInteger(in[1]).status());
    const auto parse = type.id == TypeId::kString ? FromRoaringBase64 : FromRoaring;
    const auto read = [parse](const Value& cell) { return parse(TextOf(cell), std::nullopt); };
    std::optional<RowSet> constant;
    if (in[0].constant && !std::holds_alternative<Null>(*in[0].constant)) {
      TICKSET_ASSIGN_OR_RETURN(constant, read(*in[0].constant));
    }
    return MapRows(result, in, [=](const Row& row) -> absl::StatusOr<Value> {
      TICKSET_ASSIGN_OR_RETURN(const RowSet ids, constant ? *constant : read(row[0]));
      return function(ids, row);
    });
  };
}

Int128 CountIds(const RowSet& ids, const Row&) { return ids.size(); }

Int128 HasId(const RowSet& ids, const Row& arguments) {
  const Int128 id = WholeOf(arguments[1]);
  return id >= 0 && ids.Contains(static_cast<RowKey>(id));
}

}  // namespace

const ScalarFunctions& AllScalarFunctions() {
  static const ScalarFunctions functions = [] {
    ScalarFunctions all;
    AddLogic(all);
    AddText(all);
    AddNumberFunctions(all);
    AddTimeFunctions(all);
    all["bitmap_count"] = {1, 1, OfBitmap(TypeId::kInt64, CountIds)};
    all["bitmap_contains"] = {2, 2, OfBitmap(TypeId::kBool, HasId)};
    return all;
  }();
  return functions;
}

absl::StatusOr<std::string> ConstantText(const Expression& argument, std::string_view what) {
  const auto* text = argument.constant ? std::get_if<std::string>(&*argument.constant) : nullptr;
  if (text != nullptr) return *text;
  return absl::InvalidArgumentError(absl::StrCat("needs ", what, " in 'single quotes'"));
}

}  // namespace tickset::query
