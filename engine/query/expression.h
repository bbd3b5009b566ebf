// Typed expressions, built from a few operations that run on Arrow's kernels a chunk at a time.
//
// Nothing here checks types or knows SQL: that is the job of casts.h and functions.h.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tickset/engine/graph.h"

namespace tickset::query {

struct Operation;

// Immutable and cheap to copy. Copies share their operation, which runs once however often an
// expression uses it.
struct Expression {
  // A literal takes its type from what it meets, where it can.
  enum class Literal : uint8_t { kNone, kNull, kInteger, kText };

  DataType type;
  std::shared_ptr<const Operation> operation;
  // Operations whose arguments are all constant are done at once, unless they fail.
  std::optional<Value> constant;
  Literal literal = Literal::kNone;
  // The longest chain of operations beneath this one, which evaluation recurses through.
  int height = 0;
  // Of conditions, counted once for each use, since two branches cannot share their work.
  uint64_t branches = 0;
  bool can_fail = false;
};

using Expressions = std::vector<Expression>;

Expression Input(const Field& column);

// `type` must be able to hold `value`.
Expression Constant(const DataType& type, Value value);

// The Arrow function `name`, which for these arguments must give `type`. Only those that are
// checked, decode UTF-8 or look up a zone may fail.
Expression Kernel(const char* name, const DataType& type, const Expressions& arguments);

// The same cells as another type of the same layout.
Expression Reinterpret(const Expression& value, const DataType& type);

// Arrow's cast, which fails rather than lose anything but the low digits of an integer in a float.
Expression ArrowCast(const Expression& value, const DataType& type);

// The instant at which clocks in `zone` show `local_time`. As in DuckDB, a time that happens twice
// is the later one.
Expression AssumeZone(const Expression& local_time, const std::string& zone);

// False for a null. `values` are of the type of `value`, and none is null.
Expression IsOneOf(const Expression& value, const Row& values);

enum class Pattern : uint8_t { kLike, kLikeInAnyCase, kRegex };
Expression MatchesPattern(const Expression& text, Pattern kind, const std::string& pattern);

// For what Arrow lacks or does otherwise. A row with a null argument is null without a call, and a
// result that `type` cannot hold is a failure.
using RowFunction = std::function<absl::StatusOr<Value>(const Row& arguments)>;
Expression MapRows(const DataType& type, const Expressions& arguments, RowFunction function);

// `value` in the rows where `mask` is true, and anything in the others, in which it cannot fail.
// `mask` has no nulls.
Expression OnlyWhere(const Expression& mask, const Expression& value);

// Null in the rows where `value` fails, unless its part `operand` does.
Expression NullOnFailure(const Expression& operand, const Expression& value);

// The value of an expression that reads no column.
absl::StatusOr<Value> EvaluateConstant(const Expression& expression);

// A column in which each row that fails is in error, with a cause that quotes `text` and the row's
// inputs. Failing rows are found by halving, at some microseconds each.
ComputedColumn ToColumn(const Expression& expression, Field field, std::string text);

}  // namespace tickset::query
