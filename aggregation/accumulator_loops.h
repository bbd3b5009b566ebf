// The batch loops that every accumulator's state is driven by.
#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "tickset/aggregation/aggregate_plan.h"

namespace tickset {

// The input of a state that only needs to know that a row has a value.
struct Present {};

// A state starts empty and takes one input from each of its lanes. Its results must depend only on
// which rows it holds, and not on the order in which they came and went.
template <typename State, typename... Inputs>
concept AddsRows = std::default_initializable<State> && requires(State state, Inputs... inputs) {
  { State::kHistory } -> std::convertible_to<History>;
  state.Add(inputs...);
};

// Remove undoes an Add. It returns false, and changes nothing, if it can tell that there was none.
template <typename State, typename... Inputs>
concept RemovesRows = requires(State state, Inputs... inputs) {
  { state.Remove(inputs...) } -> std::same_as<bool>;
};

// Merge takes what Save put, and then holds that state's rows as well as its own. It must Require
// whatever it relies on, since the bytes come from outside.
template <typename State>
concept MergesStates = requires(State state, StateWriter& out, StateReader& in) {
  std::as_const(state).Save(out);
  state.Merge(in);
};

// Optional, for a state with much on the heap: it sees runs of rows before they come one by one.
template <typename State, typename... Inputs>
concept PrefetchesRows = requires(Records records, Member<State> state, const Inputs*... inputs) {
  State::Prefetch(records, state, inputs...);
};

namespace internal {

template <typename Input>
Input InputAt(const void* cells, size_t row) {
  if constexpr (std::is_same_v<Input, Present>) {
    return {};
  } else {
    return static_cast<const Input*>(cells)[row];
  }
}

// Returns how many rows it got through.
template <bool kAdd, typename State, typename... Inputs>
size_t Fold(size_t offset, const Accumulator::Rows& rows) {
  return [&]<size_t... kLanes>(std::index_sequence<kLanes...>) {
    [[maybe_unused]] const void* const inputs[] = {rows.inputs[kLanes]..., nullptr};
    const Member<State> state{offset};
    const Records records = rows.records;
    const CellState* skipped = rows.skipped;
    for (size_t i = 0; i < records.size(); ++i) {
      if constexpr (PrefetchesRows<State, Inputs...>) {
        constexpr size_t kRun = 128;  // A whole chunk's loads would push each other out of cache.
        if (i % kRun == 0) {
          State::Prefetch(records.subspan(i, kRun), state,
                          static_cast<const Inputs*>(inputs[kLanes]) + i...);
        }
      }
      if (skipped != nullptr && skipped[i] != CellState::kValue) continue;
      if constexpr (kAdd) {
        state(records[i]).Add(InputAt<Inputs>(inputs[kLanes], i)...);
      } else if (!state(records[i]).Remove(InputAt<Inputs>(inputs[kLanes], i)...)) {
        return i;
      }
    }
    return records.size();
  }(std::index_sequence_for<Inputs...>());
}

template <typename State, typename... Inputs>
Accumulator MakeAccumulator(std::vector<size_t> lanes, size_t offset) {
  Accumulator accumulator{typeid(State), std::move(lanes), offset};
  accumulator.add = [](size_t at, const Accumulator::Rows& rows) {
    Fold<true, State, Inputs...>(at, rows);
  };
  if constexpr (RemovesRows<State, Inputs...>) accumulator.remove = Fold<false, State, Inputs...>;
  accumulator.clear = [](size_t at, Records records) {
    for (Record record : records) {
      State& state = Member<State>{at}(record);
      if constexpr (State::kHistory == History::kJournal) {
        state.Clear();
      } else {
        std::destroy_at(&state);
        std::construct_at(&state);
      }
    }
  };
  if constexpr (State::kHistory == History::kJournal) {
    accumulator.end_tick = [](size_t at, Records records) {
      for (Record record : records) Member<State>{at}(record).EndTick();
    };
  }
  if constexpr (MergesStates<State>) {
    accumulator.save = [](size_t at, Record record, StateWriter& out) {
      Member<State>{at}(record).Save(out);
    };
    accumulator.merge = [](size_t at, Record record, StateReader& in) {
      record == nullptr ? State().Merge(in) : Member<State>{at}(record).Merge(in);
    };
  }
  return accumulator;
}

}  // namespace internal
}  // namespace tickset
