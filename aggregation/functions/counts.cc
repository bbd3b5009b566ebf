#include "tickset/aggregation/functions/functions.h"

namespace tickset::functions {
namespace {

struct TrueCount : RowCount {
  void Add(int64_t is_true) { rows += is_true; }
  bool Remove(int64_t is_true) {
    if (rows < is_true) return false;
    rows -= is_true;
    return true;
  }
};

constexpr auto kRows = [](const auto& state) { return state.rows; };

}  // namespace

absl::Status Count(AggregateBuilder& builder) {
  return builder.Result<int64_t>(TypeId::kInt64, kRows,
                                 builder.arguments() == 0
                                     ? builder.Rows()
                                     : builder.Accumulate<RowCount>(builder.Presence(0)));
}

absl::Status CountIf(AggregateBuilder& builder) {
  if (builder.type(0).id != TypeId::kBool) return builder.WrongType(0, "a condition");
  return builder.Result<int64_t>(TypeId::kInt64, kRows,
                                 builder.Accumulate<TrueCount>(builder.Numbers<int64_t>(0)));
}

}  // namespace tickset::functions
