// How an aggregate function is defined, whether it is built in or yours: pick inputs, fold them
// into states, and give a result as a function of those states. docs/embedding.md has an example.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tickset/aggregation/accumulator_loops.h"
#include "tickset/aggregation/group_by.h"

namespace tickset {

// Cells of type `T` for each source row.
template <typename T>
struct Input {
  size_t lane;
};

// A `State` in each group.
template <typename State>
struct Accumulated {
  size_t accumulator;
  Member<State> of;
};

// Why a result cannot be computed. The text must outlive the group-by.
struct Failure {
  const char* cause;
};

// What a result function returns: a value, std::nullopt or a Failure.
template <typename T>
struct Outcome {
  Outcome(T value) : value(value) {}
  Outcome(std::nullopt_t) : state(CellState::kNull) {}
  Outcome(Failure failure) : state(CellState::kError), cause(failure.cause) {}

  T value{};
  CellState state = CellState::kValue;
  const char* cause = nullptr;
};

struct RowCount {
  static constexpr History kHistory = History::kCopyState;
  void Add(auto...) { ++rows; }
  bool Remove(auto...) {
    if (rows == 0) return false;
    --rows;
    return true;
  }
  void Save(StateWriter& out) const { out.PutUnsigned(rows); }
  void Merge(StateReader& in) { rows += in.TakeRows(); }

  int64_t rows;
};

// Builds one use of a function. An `argument` is a position among the call's columns.
class AggregateBuilder {
 public:
  // Part of a sort key.
  struct KeyPart {
    Lane::Column column;
    bool descending = false;
  };

  AggregateBuilder(const TableShape& source, const AggregateSpec& call, std::vector<size_t> columns,
                   AggregatePlan& plan)
      : source_(source), call_(call), columns_(std::move(columns)), plan_(plan) {}

  size_t arguments() const { return columns_.size(); }
  const DataType& type(size_t argument) const { return TypeOf(column(argument)); }
  Lane::Column column(size_t argument) const { return {columns_[argument]}; }
  const DataType& TypeOf(Lane::Column column) const;
  double parameter(size_t index) const { return call_.parameters[index]; }
  // If so, states need no Remove.
  bool append_only() const { return source_.append_only; }
  // What gives the source's rows their order, if they have one.
  std::optional<Lane::Column> row_order() const;
  // InvalidArgument: the function needs `wanted`, and not what this argument is.
  absl::Status WrongType(size_t argument, std::string_view wanted) const;

  // Inputs. Each skips the rows where its argument is null.
  Input<Present> Presence(size_t argument);
  // A numeric or bool argument cast to `T`: int64_t, Int128 or double. Decimals stay unscaled.
  // With `paired`, rows where that argument is null are skipped too.
  template <typename T>
  Input<T> Numbers(size_t argument, std::optional<size_t> paired = std::nullopt);
  Input<std::string_view> Bytes(size_t argument);
  // These sort as the values do (sort_key.h).
  Input<int64_t> Ordinals(size_t argument);
  Input<std::string_view> SortKeys(const std::vector<KeyPart>& parts);
  // Any other. `T` is the cell type of `lane.type`.
  template <typename T>
  Input<T> Derive(Lane lane) {
    return {plan_.AddLane(std::move(lane))};
  }

  Accumulated<RowCount> Rows() { return {0, {0}}; }

  // Aggregates that ask for the same State over the same inputs share it.
  template <typename State, typename... Inputs>
    requires AddsRows<State, Inputs...>
  Accumulated<State> Accumulate(Input<Inputs>... inputs) {
    std::vector<size_t> lanes = {inputs.lane...};
    const size_t index = FindAccumulator(typeid(State), lanes);
    if (index == plan_.accumulators.size()) {
      const auto member = plan_.layout.Add<State, State::kHistory == History::kCopyState>();
      plan_.accumulators.push_back(
          internal::MakeAccumulator<State, Inputs...>(std::move(lanes), member.offset));
    }
    return {index, {plan_.accumulators[index].offset}};
  }

  // End with one of these four. `result(const States&...)` gives an Outcome<T>, where `T` is the
  // cell type of `type`.
  template <typename T, typename Function, typename... States>
  absl::Status Result(const DataType& type, const Function& result, Accumulated<States>... states) {
    static_assert(!std::is_same_v<T, std::string_view>, "bytes need AppendedResult, which copies");
    if (type.width() != sizeof(T))
      return absl::InternalError("a result is not of its type's width");
    const auto read = [=](Records records, Moment, ColumnBuffer& out) {
      ReadResults<T>(records, out, result, states.of...);
    };
    return Finish({{{}, type}, HistoryOf<States...>(), {states.accumulator...}, {}, read});
  }

  // The same, where `result` gives the ordinal of a value of `type`.
  template <typename Function, typename... States>
  absl::Status OrdinalResult(const DataType& type, const Function& result,
                             Accumulated<States>... states) {
    const absl::Status status = Result<int64_t>(TypeId::kInt64, result, states...);
    if (status.ok()) ConvertLastFromOrdinals(type);
    return status;
  }

  // `append(const States&..., ColumnBuffer&)` appends one cell, and copies any bytes.
  template <typename Function, typename... States>
  absl::Status AppendedResult(const DataType& type, const Function& append,
                              Accumulated<States>... states) {
    const auto read = [=](Records records, Moment, ColumnBuffer& out) {
      for (Record record : records) append(std::as_const(states.of(record))..., out);
    };
    return Finish({{{}, type}, HistoryOf<States...>(), {states.accumulator...}, {}, read});
  }

  // `append(const State&, Moment, ColumnBuffer&)` appends one cell as of that moment, and
  // `changed(const State&)` says whether the two would differ, without building them.
  template <typename Append, typename Changed, typename State>
    requires(State::kHistory == History::kJournal)
  absl::Status JournaledResult(const DataType& type, const Append& append, const Changed& changed,
                               Accumulated<State> state) {
    const auto read = [=](Records records, Moment moment, ColumnBuffer& out) {
      for (Record record : records) append(std::as_const(state.of(record)), moment, out);
    };
    const auto find_changes = [=](Records records, uint8_t* flags) {
      for (Record record : records) *flags++ = changed(std::as_const(state.of(record)));
    };
    return Finish({{{}, type}, History::kJournal, {state.accumulator}, {}, read, find_changes});
  }

  // After one of those: `prefetch` sees each chunk of records before their results are computed.
  void BeforeResults(std::function<void(Records)> prefetch);

 private:
  template <typename... States>
  static constexpr History HistoryOf() {
    return ((States::kHistory == History::kCopyState) && ...) ? History::kCopyState
                                                              : History::kKeepResult;
  }

  template <typename T, typename Function, typename... States>
  [[gnu::flatten]] static void ReadResults(Records records, ColumnBuffer& out,
                                           const Function& result, Member<States>... states) {
    const size_t first = out.size();
    T* cells = out.Extend<T>(records.size());
    for (size_t i = 0; i < records.size(); ++i) {
      (states.PrefetchAhead(records, i), ...);
      const Outcome<T> outcome = result(std::as_const(states(records[i]))...);
      cells[i] = outcome.value;
      if (outcome.state == CellState::kValue) continue;
      out.mutable_states()[first + i] = outcome.state;
      if (outcome.cause != nullptr) out.SetError(first + i, outcome.cause);
    }
  }

  void ConvertLastFromOrdinals(const DataType& type);
  // The number of accumulators, if there is none such.
  size_t FindAccumulator(std::type_index type, const std::vector<size_t>& lanes) const;
  absl::Status Finish(Output output);

  const TableShape& source_;
  const AggregateSpec& call_;
  std::vector<size_t> columns_;
  AggregatePlan& plan_;
};

}  // namespace tickset
