// Sums, and the aggregates that are functions of sums alone.
#include <limits>

#include "tickset/aggregation/column/sort_key.h"
#include "tickset/aggregation/functions/functions.h"
#include "tickset/aggregation/functions/sum_states.h"

namespace tickset::functions {
namespace {

// Calls `define` with a zero of the narrowest kind of number that holds the argument.
template <typename Define>
absl::Status VisitNumber(AggregateBuilder& builder, size_t argument, Define define) {
  const DataType& type = builder.type(argument);
  if (type.is_floating()) return define(double{});
  if (type.id == TypeId::kDecimal || type.id == TypeId::kUInt64) return define(Int128{});
  if (type.is_integer() || type.id == TypeId::kBool) return define(int64_t{});
  return builder.WrongType(argument, "a number");
}

// What the unscaled product of two decimals must be divided by.
Leading Unit(int scale, int other_scale = 0) {
  return (ExactNumber(Term{PowerOfTen(scale)}) * ExactNumber(Term{PowerOfTen(other_scale)}))
      .leading();
}

template <typename Integer, typename State>
Outcome<Integer> IntegerTotal(const State& sum) {
  if (sum.count() == 0) return std::nullopt;
  Int128 total;
  bool fits = true;
  if constexpr (requires { sum.total(); }) {
    total = sum.total();
  } else {
    uint64_t words[2] = {};
    fits = sum.exact().ToWords(absl::MakeSpan(words), 0);
    total = static_cast<Int128>(UInt128{words[1]} << 64 | words[0]);
  }
  if constexpr (std::is_same_v<Integer, Int128>) {
    constexpr Int128 kLimit = PowerOfTen(DataType::kMaxPrecision);
    if (fits && total < kLimit && total > -kLimit) return total;
    return Failure{"the sum is out of range for a DECIMAL of 38 digits"};
  } else {
    if (fits && static_cast<Integer>(total) == total) return static_cast<Integer>(total);
    return Failure{std::is_signed_v<Integer> ? "the sum is out of range for BIGINT"
                                             : "the sum is out of range for UBIGINT"};
  }
}

// A double that is null with no values, what IEEE gives with a NaN or infinity, or else `finite()`.
template <typename State, typename Finite>
Outcome<double> Rounded(const State& sum, Finite finite) {
  if (sum.count() == 0) return std::nullopt;
  return sum.is_finite() ? finite() : sum.non_finite();
}

template <bool kAbsolute>
absl::Status DefineSum(AggregateBuilder& builder) {
  return VisitNumber(builder, 0, [&]<typename Number>(Number) {
    using State = SumState<Number, kAbsolute>;
    const auto sum = builder.Accumulate<State>(builder.Numbers<Number>(0));
    const auto as_integer = [&]<typename Integer>(Integer, const DataType& type) {
      return builder.Result<Integer>(
          type, [](const State& state) { return IntegerTotal<Integer>(state); }, sum);
    };
    if constexpr (std::is_same_v<Number, double>) {
      const auto result = [](const State& state) {
        return Rounded(state, [&] { return state.Round(); });
      };
      return builder.Result<double>(TypeId::kDouble, result, sum);
    } else if constexpr (std::is_same_v<Number, int64_t>) {
      return as_integer(int64_t{}, TypeId::kInt64);
    } else if (builder.type(0).id == TypeId::kUInt64) {
      return as_integer(uint64_t{}, TypeId::kUInt64);
    } else {
      return as_integer(Int128{},
                        DataType::Decimal(DataType::kMaxPrecision, builder.type(0).scale));
    }
  });
}

// Below and above n * squares - sum^2, from leading bits alone. Where both give the same result, so
// does the exact value, and multiplying out thousands of bits is spared.
[[gnu::noinline]] std::pair<Leading, Leading> BoundSpread(int64_t count, const Leading& sum,
                                                          const Leading& squares) {
  const auto bound = [&](int above) {
    const ExactNumber root(sum.Bound(1 - above));
    return (ExactNumber(Term{count}) * ExactNumber(squares.Bound(above)) - root * root).leading();
  };
  return {bound(0), bound(1)};
}

// (n * sum of squares - sum^2) / (n * (n - lost_degrees)), in which nothing cancels as it is exact.
absl::Status DefineVariance(AggregateBuilder& builder, int lost_degrees, bool take_root) {
  const int scale = builder.type(0).scale;
  const Leading unit = Unit(scale, scale);
  return VisitNumber(builder, 0, [&]<typename Number>(Number) {
    const auto result = [=](const SumState<Number>& sum,
                            const ProductState& squares) -> Outcome<double> {
      const int64_t count = sum.count();
      if (count <= lost_degrees) return std::nullopt;
      if (!sum.is_finite()) return std::numeric_limits<double>::quiet_NaN();
      const auto finish = [&](const Leading& spread) {
        Leading variance =
            spread.DividedBy(Leading::Of(Term{Int128{count} * (count - lost_degrees)}));
        if (scale != 0) variance = variance.DividedBy(unit);
        return take_root ? variance.SquareRoot() : variance.Round();
      };
      if (squares.is_wide()) [[unlikely]] {
        const auto [low, high] = BoundSpread(count, sum.leading(), squares.leading());
        if (low.sign() > 0 && finish(low) == finish(high)) return finish(low);
      }
      return finish(squares.Spread(sum));
    };
    const Input<Number> values = builder.Numbers<Number>(0);
    const auto sum = builder.Accumulate<SumState<Number>>(values);
    const auto squares = builder.Accumulate<ProductState>(values, values);
    return builder.Result<double>(TypeId::kDouble, result, sum, squares);
  });
}

// Calls `define` with the sum of products of the two arguments, and a zero of the second's kind.
template <typename Define>
absl::Status VisitProducts(AggregateBuilder& builder, Define define) {
  return VisitNumber(builder, 0, [&]<typename Number>(Number) {
    return VisitNumber(builder, 1, [&]<typename Weight>(Weight weight) {
      const Input<Number> values = builder.Numbers<Number>(0);
      return define(builder.Accumulate<ProductState>(values, builder.Numbers<Weight>(1)), weight);
    });
  });
}

absl::Status WeightedSumOf(AggregateBuilder& builder, Accumulated<ProductState> products) {
  const DataType& value = builder.type(0);
  const DataType& weight = builder.type(1);
  const auto is_whole = [](const DataType& type) {
    return type.is_integer() || !type.is_numeric();
  };
  if (is_whole(value) && is_whole(weight)) {
    return builder.Result<int64_t>(TypeId::kInt64, &IntegerTotal<int64_t, ProductState>, products);
  }
  const auto result = [unit = Unit(value.scale, weight.scale)](const ProductState& state) {
    return Rounded(state, [&] { return state.leading().DividedBy(unit).Round(); });
  };
  return builder.Result<double>(TypeId::kDouble, result, products);
}

template <typename Weight>
absl::Status WeightedAvgOf(AggregateBuilder& builder, Accumulated<ProductState> products) {
  const int scale = builder.type(0).scale;
  const auto result = [scale, unit = Unit(scale)](
                          const ProductState& above,
                          const SumState<Weight>& below) -> Outcome<double> {
    if (above.count() == 0) return std::nullopt;
    const Leading dividend = above.leading();
    const Leading divisor = below.leading();
    if (!above.is_finite() || divisor.is_zero()) {
      return Canonical((above.is_finite() ? dividend.sign() : above.non_finite()) /
                       (below.is_finite() ? divisor.sign() : below.non_finite()));
    }
    const Leading mean = dividend.DividedBy(divisor);
    return (scale == 0 ? mean : mean.DividedBy(unit)).Round();
  };
  const auto weights = builder.Accumulate<SumState<Weight>>(builder.Numbers<Weight>(1, 0));
  return builder.Result<double>(TypeId::kDouble, result, products, weights);
}

}  // namespace

absl::Status Sum(AggregateBuilder& builder) { return DefineSum<false>(builder); }
absl::Status AbsSum(AggregateBuilder& builder) { return DefineSum<true>(builder); }

absl::Status Avg(AggregateBuilder& builder) {
  const int scale = builder.type(0).scale;
  return VisitNumber(builder, 0, [&]<typename Number>(Number) {
    const auto result = [scale, unit = Unit(scale)](const SumState<Number>& sum) {
      return Rounded(sum, [&] {
        const Leading mean = sum.leading().DividedBy(Leading::Of(sum.count()));
        return (scale == 0 ? mean : mean.DividedBy(unit)).Round();
      });
    };
    return builder.Result<double>(TypeId::kDouble, result,
                                  builder.Accumulate<SumState<Number>>(builder.Numbers<Number>(0)));
  });
}

absl::Status Var(AggregateBuilder& builder) { return DefineVariance(builder, 1, false); }
absl::Status Std(AggregateBuilder& builder) { return DefineVariance(builder, 1, true); }
absl::Status VarPop(AggregateBuilder& builder) { return DefineVariance(builder, 0, false); }
absl::Status StdPop(AggregateBuilder& builder) { return DefineVariance(builder, 0, true); }

absl::Status WeightedSum(AggregateBuilder& builder) {
  return VisitProducts(builder,
                       [&](auto products, auto) { return WeightedSumOf(builder, products); });
}

absl::Status WeightedAvg(AggregateBuilder& builder) {
  return VisitProducts(builder, [&]<typename Weight>(auto products, Weight) {
    return WeightedAvgOf<Weight>(builder, products);
  });
}

}  // namespace tickset::functions
