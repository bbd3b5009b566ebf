#include "tickset/engine/query/expression.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/util.h"
#include "arrow/compute/api_scalar.h"
#include "arrow/compute/cast.h"
#include "arrow/compute/exec.h"
#include "arrow/compute/initialize.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/query/arrow_cells.h"

namespace tickset::query {

class Frame;

// Gives an array with a cell for each row of a frame, or one scalar for them all.
struct Operation {
  std::function<absl::StatusOr<arrow::Datum>(Frame& frame, const Expressions& arguments)> run;
  Expressions arguments;
  std::optional<Field> input;
};

namespace {

using arrow::Datum;
using Result = absl::StatusOr<Datum>;
using Options = std::shared_ptr<const arrow::compute::FunctionOptions>;

template <typename T>
Result FromArrow(arrow::Result<T> result) {
  if (!result.ok()) return absl::InvalidArgumentError(result.status().message());
  return Datum(*std::move(result));
}

Result Call(const char* function, const std::vector<Datum>& arguments,
            const arrow::compute::FunctionOptions* options = nullptr) {
  static const arrow::Status registered = arrow::compute::Initialize();
  if (!registered.ok()) return absl::InternalError(registered.message());
  return FromArrow(arrow::compute::CallFunction(function, arguments, options));
}

}  // namespace

// Some rows, and what has been computed for them. A frame for a part of the rows takes what its
// parent has computed, when it is first asked for it.
class Frame {
 public:
  explicit Frame(int64_t size) : size_(size) {}
  Frame(Frame& parent, int64_t offset, int64_t size)
      : parent_(&parent), offset_(offset), size_(size) {}
  Frame(Frame& parent, Datum positions)
      : parent_(&parent), size_(positions.length()), positions_(std::move(positions)) {}

  int64_t size() const { return size_; }

  void Provide(const Operation* input, Datum cells) { known_[input] = std::move(cells); }

  Result Evaluate(const Expression& expression) {
    const Operation* operation = expression.operation.get();
    if (const auto known = known_.find(operation); known != known_.end()) return known->second;
    Result result = parent_ != nullptr && parent_->Knows(operation)
                        ? Inherit(expression)
                        : operation->run(*this, operation->arguments);
    if (result.ok()) known_[operation] = *result;
    return result;
  }

  absl::Status AppendTo(const Expression& expression, ColumnBuffer& out) {
    TICKSET_ASSIGN_OR_RETURN(Datum cells, Evaluate(expression));
    if (cells.is_scalar()) {
      TICKSET_ASSIGN_OR_RETURN(cells,
                               FromArrow(arrow::MakeArrayFromScalar(*cells.scalar(), size_)));
    }
    AppendFromArrow(expression.type, *cells.array(), out);
    return absl::OkStatus();
  }

  // A kernel fails for all of its rows at once, so this halves them to find those at fault.
  // `on_failure` appends the cell of such a row.
  void AppendEachTo(const Expression& expression, ColumnBuffer& out,
                    absl::FunctionRef<void(const absl::Status&)> on_failure) {
    const absl::Status status = AppendTo(expression, out);
    if (status.ok()) return;
    if (size_ == 1) return on_failure(status);
    Frame(*this, 0, size_ / 2).AppendEachTo(expression, out, on_failure);
    Frame(*this, size_ / 2, size_ - size_ / 2).AppendEachTo(expression, out, on_failure);
  }

 private:
  bool Knows(const Operation* operation) const {
    return known_.contains(operation) || (parent_ != nullptr && parent_->Knows(operation));
  }

  Result Inherit(const Expression& expression) {
    TICKSET_ASSIGN_OR_RETURN(Datum whole, parent_->Evaluate(expression));
    if (whole.is_scalar()) return whole;
    if (positions_.is_array()) return Call("array_take", {whole, positions_});
    return Datum(whole.array()->Slice(offset_, size_));
  }

  Frame* parent_ = nullptr;
  int64_t offset_ = 0;
  int64_t size_;
  Datum positions_;
  absl::flat_hash_map<const Operation*, Datum> known_;
};

namespace {

enum class Fails : uint8_t { kNever, kMaybe };

Expression Make(const DataType& type, Fails fails, Operation operation) {
  Expression expression{.type = type, .can_fail = fails == Fails::kMaybe};
  bool is_constant = !operation.arguments.empty();
  for (const Expression& argument : operation.arguments) {
    expression.height = std::max(expression.height, argument.height + 1);
    expression.branches += argument.branches;
    expression.can_fail = expression.can_fail || argument.can_fail;
    is_constant = is_constant && argument.constant.has_value();
  }
  expression.operation = std::make_shared<const Operation>(std::move(operation));
  if (!is_constant) return expression;
  absl::StatusOr<Value> value = EvaluateConstant(expression);
  return value.ok() ? Constant(type, *std::move(value)) : expression;
}

Expression KernelWith(const char* name, Options options, Fails fails, const DataType& type,
                      const Expressions& arguments) {
  auto run = [name, options = std::move(options)](Frame& frame, const Expressions& in) -> Result {
    std::vector<Datum> cells;
    for (const Expression& argument : in) {
      TICKSET_ASSIGN_OR_RETURN(cells.emplace_back(), frame.Evaluate(argument));
    }
    return Call(name, cells, options.get());
  };
  return Make(type, fails, {std::move(run), arguments});
}

Datum ToArray(const DataType& type, const Row& values) {
  ColumnBuffer cells(type);
  for (const Value& value : values) {
    if (!AppendValue(type, value, cells).ok()) cells.AppendNull();
  }
  return MoveToArrow(type, std::move(cells));
}

Result RunOnlyWhere(Frame& frame, const Expressions& arguments) {
  const Expression& value = arguments[1];
  ColumnBuffer mask(TypeId::kBool);
  TICKSET_RETURN_IF_ERROR(frame.AppendTo(arguments[0], mask));
  const uint8_t* is_taken = mask.view().as<uint8_t>();
  const auto taken = static_cast<size_t>(std::count(is_taken, is_taken + mask.size(), 1));
  if (taken == mask.size()) return frame.Evaluate(value);
  if (taken == 0) return Datum(arrow::MakeNullScalar(ToArrowType(value.type)));

  // Each row that is left out points at some row that is taken, so no position is null.
  ColumnBuffer taken_rows(TypeId::kUInt32);
  ColumnBuffer origins(TypeId::kUInt32);
  uint32_t* rows = taken_rows.Extend<uint32_t>(taken);
  uint32_t* origin = origins.Extend<uint32_t>(mask.size());
  std::fill_n(origin, mask.size(), 0);
  for (uint32_t row = 0, count = 0; count < taken; count += is_taken[row++]) {
    origin[row] = count;
    rows[count] = row;
  }
  Frame part(frame, MoveToArrow(TypeId::kUInt32, std::move(taken_rows)));
  TICKSET_ASSIGN_OR_RETURN(Datum cells, part.Evaluate(value));
  if (cells.is_scalar()) return cells;
  return Call("array_take", {cells, MoveToArrow(TypeId::kUInt32, std::move(origins))});
}

Result RunRows(Frame& frame, const Expressions& arguments, const DataType& type,
               const RowFunction& function) {
  Row row(arguments.size());
  std::vector<ColumnBuffer> columns(arguments.size());
  std::vector<ColumnView> views(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].constant) {
      row[i] = *arguments[i].constant;
      continue;
    }
    columns[i].Reset(arguments[i].type);
    TICKSET_RETURN_IF_ERROR(frame.AppendTo(arguments[i], columns[i]));
    views[i] = columns[i].view();
  }
  ColumnBuffer out(type);
  while (out.size() < static_cast<size_t>(frame.size())) {
    bool has_null = false;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!arguments[i].constant) row[i] = ReadValue(arguments[i].type, views[i], out.size());
      has_null = has_null || std::holds_alternative<Null>(row[i]);
    }
    TICKSET_ASSIGN_OR_RETURN(const Value value, has_null ? Value() : function(row));
    if (!AppendValue(type, value, out).ok()) {
      return absl::OutOfRangeError(absl::StrCat("out of the range of ", type.ToString()));
    }
  }
  return Datum(MoveToArrow(type, std::move(out)));
}

void FindInputs(const Operation* operation, absl::flat_hash_set<const Operation*>& seen,
                std::vector<const Operation*>& inputs) {
  if (!seen.insert(operation).second) return;
  if (operation->input) inputs.push_back(operation);
  for (const Expression& argument : operation->arguments) {
    FindInputs(argument.operation.get(), seen, inputs);
  }
}

struct ColumnComputer {
  absl::Status operator()(const Batch& batch, ColumnBuffer& out) const {
    std::vector<ColumnBuffer> scratch(inputs.size());
    std::vector<ColumnView> cells(inputs.size());
    ForEachChunk(batch.size(), [&](RowKeys rows) {
      Frame frame(static_cast<int64_t>(rows.size()));
      for (size_t i = 0; i < inputs.size(); ++i) {
        cells[i] = batch.columns()[i]->Read(rows, scratch[i]);
        frame.Provide(inputs[i], BorrowAsArrow(inputs[i]->input->type, cells[i]));
      }
      const size_t first = out.size();
      frame.AppendEachTo(expression, out, [&](const absl::Status& failure) {
        out.AppendError(Cause(failure, cells, out.size() - first));
      });
    });
    return absl::OkStatus();
  }

  std::string Cause(const absl::Status& failure, const std::vector<ColumnView>& cells,
                    size_t row) const {
    std::string cause = absl::StrCat(failure.message(), " in ", text);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Field& input = *inputs[i]->input;
      absl::StrAppend(&cause, i == 0 ? " where " : ", ", input.name, "=",
                      DescribeValue(input.type, ReadValue(input.type, cells[i], row)));
    }
    return cause;
  }

  Expression expression;
  std::vector<const Operation*> inputs;  // Owned by `expression`.
  std::string text;
};

}  // namespace

Expression Input(const Field& column) {
  const auto run = [](Frame&, const Expressions&) -> Result {
    return absl::InvalidArgumentError("a constant is needed");
  };
  return Make(column.type, Fails::kNever, {.run = run, .input = column});
}

Expression Constant(const DataType& type, Value value) {
  Result scalar = FromArrow(ToArray(type, {value}).make_array()->GetScalar(0));
  Expression expression =
      Make(type, Fails::kNever, {[scalar](Frame&, const Expressions&) { return scalar; }});
  expression.constant = std::move(value);
  return expression;
}

Expression Kernel(const char* name, const DataType& type, const Expressions& arguments) {
  const std::string_view function = name;
  const bool can_fail = function.ends_with("_checked") || function.starts_with("utf8_") ||
                        function == "local_timestamp";
  return KernelWith(name, nullptr, can_fail ? Fails::kMaybe : Fails::kNever, type, arguments);
}

Expression Reinterpret(const Expression& value, const DataType& type) {
  if (value.constant) return Constant(type, *value.constant);
  const auto run = [to = ToArrowType(type)](Frame& frame, const Expressions& in) -> Result {
    TICKSET_ASSIGN_OR_RETURN(Datum cells, frame.Evaluate(in[0]));
    if (cells.is_scalar()) {
      TICKSET_ASSIGN_OR_RETURN(
          cells, FromArrow(arrow::MakeArrayFromScalar(*cells.scalar(), frame.size())));
    }
    std::shared_ptr<arrow::ArrayData> array = cells.array()->Copy();
    array->type = to;
    return Datum(std::move(array));
  };
  return Make(type, Fails::kNever, {run, {value}});
}

Expression ArrowCast(const Expression& value, const DataType& type) {
  auto options = arrow::compute::CastOptions::Safe(ToArrowType(type));
  const bool is_total = type.is_floating() || value.type.id == TypeId::kBool;
  options.allow_float_truncate = type.is_floating();
  return KernelWith("cast", options.Copy(), is_total ? Fails::kNever : Fails::kMaybe, type,
                    {value});
}

Expression AssumeZone(const Expression& local_time, const std::string& zone) {
  using arrow::compute::AssumeTimezoneOptions;
  const AssumeTimezoneOptions options(zone, AssumeTimezoneOptions::AMBIGUOUS_LATEST,
                                      AssumeTimezoneOptions::NONEXISTENT_LATEST);
  return KernelWith("assume_timezone", options.Copy(), Fails::kMaybe,
                    DataType::Timestamp(local_time.type.unit, zone), {local_time});
}

Expression IsOneOf(const Expression& value, const Row& values) {
  return KernelWith("is_in", arrow::compute::SetLookupOptions(ToArray(value.type, values)).Copy(),
                    Fails::kNever, TypeId::kBool, {value});
}

Expression MatchesPattern(const Expression& text, Pattern kind, const std::string& pattern) {
  const arrow::compute::MatchSubstringOptions options(pattern, kind == Pattern::kLikeInAnyCase);
  return KernelWith(kind == Pattern::kRegex ? "match_substring_regex" : "match_like",
                    options.Copy(), Fails::kMaybe, TypeId::kBool, {text});
}

Expression MapRows(const DataType& type, const Expressions& arguments, RowFunction function) {
  auto run = [type, function = std::move(function)](Frame& frame, const Expressions& in) {
    return RunRows(frame, in, type, function);
  };
  return Make(type, Fails::kMaybe, {std::move(run), arguments});
}

Expression OnlyWhere(const Expression& mask, const Expression& value) {
  if (!value.can_fail) return value;  // Running it on all rows costs less than picking some.
  if (mask.constant)
    return *mask.constant == Value(Int128{1}) ? value : Constant(value.type, Null{});
  Expression branch = Make(value.type, Fails::kNever, {RunOnlyWhere, {mask, value}});
  branch.branches = value.branches + 1;
  return branch;
}

Expression NullOnFailure(const Expression& operand, const Expression& value) {
  const auto run = [](Frame& frame, const Expressions& in) -> Result {
    TICKSET_RETURN_IF_ERROR(frame.Evaluate(in[0]).status());
    ColumnBuffer out(in[1].type);
    frame.AppendEachTo(in[1], out, [&](const absl::Status&) { out.AppendNull(); });
    return Datum(MoveToArrow(in[1].type, std::move(out)));
  };
  return Make(value.type, Fails::kNever, {run, {operand, value}});
}

absl::StatusOr<Value> EvaluateConstant(const Expression& expression) {
  ColumnBuffer out(expression.type);
  TICKSET_RETURN_IF_ERROR(Frame(1).AppendTo(expression, out));
  return ReadValue(expression.type, out.view(), 0);
}

ComputedColumn ToColumn(const Expression& expression, Field field, std::string text) {
  ColumnComputer computer{.expression = expression, .text = std::move(text)};
  absl::flat_hash_set<const Operation*> seen;
  FindInputs(expression.operation.get(), seen, computer.inputs);
  ComputedColumn column{std::move(field)};
  for (const Operation* input : computer.inputs) column.inputs.push_back(input->input->name);
  column.compute = std::move(computer);
  return column;
}

}  // namespace tickset::query
