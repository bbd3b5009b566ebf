#include "tickset/engine/verify/plain_aggregates.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "tickset/engine/verify/exact_number.h"
#include "tickset/engine/verify/value_order.h"

namespace tickset::verify {
namespace {

constexpr int kRoundedUlps = 2;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

ExactNumber Exact(Int128 value) { return ExactNumber::FromInteger(value); }

// Of a finite number. A decimal is unscaled.
ExactNumber Exact(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? ExactNumber::FromDouble(*number) : Exact(std::get<Int128>(value));
}

// Good enough for the sign, and for telling zero and what is not finite.
double Roughly(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? *number : static_cast<double>(std::get<Int128>(value));
}

Int128 PowerOfTen(int exponent) { return exponent == 0 ? 1 : 10 * PowerOfTen(exponent - 1); }

ExactNumber Unit(const DataType& type) { return Exact(PowerOfTen(type.scale)); }

int UlpsForDecimals(const PlainGroup& group) {
  const auto is_decimal = [](const DataType& type) { return type.id == TypeId::kDecimal; };
  return std::any_of(group.types.begin(), group.types.end(), is_decimal) ? kRoundedUlps : 0;
}

struct Total {
  bool is_finite() const { return beyond == 0; }
  double Over(const ExactNumber& divisor) const {
    if (is_finite() && divisor.sign() != 0) return Quotient(finite, divisor);
    const double quotient = (is_finite() ? finite.sign() : beyond) / divisor.sign();
    return std::isnan(quotient) ? kNaN : quotient;
  }

  ExactNumber finite;
  double beyond = 0;  // The IEEE sum of the terms that are not finite.
};

// The sum over all rows of the product of the arguments in `factors`.
Total SumOfProducts(const PlainGroup& group, std::initializer_list<size_t> factors) {
  Total total;
  for (const Row& row : group.rows) {
    ExactNumber product = Exact(1);
    double sign_or_beyond = 1;
    for (const size_t factor : factors) {
      const double rough = Roughly(row[factor]);
      const bool is_finite = std::isfinite(rough);
      if (is_finite) product = product * Exact(row[factor]);
      sign_or_beyond *= is_finite ? (rough > 0) - (rough < 0) : rough;
    }
    if (std::isfinite(sign_or_beyond)) {
      total.finite = total.finite + product;
    } else {
      total.beyond += sign_or_beyond;
    }
  }
  return total;
}

// As an integer sum of `type` is given.
ExpectedCell FitSum(const ExactNumber& sum, TypeId type) {
  Int128 least = std::numeric_limits<int64_t>::min();
  Int128 greatest = std::numeric_limits<int64_t>::max();
  if (type == TypeId::kUInt64) {
    least = 0;
    greatest = std::numeric_limits<uint64_t>::max();
  } else if (type == TypeId::kDecimal) {
    greatest = PowerOfTen(DataType::kMaxPrecision) - 1;
    least = -greatest;
  }
  if (sum < Exact(least) || Exact(greatest) < sum) return {CellError{"out of range"}};
  return {sum.Floor()};
}

ExpectedCell Sum(const PlainGroup& group) {
  const Total total = SumOfProducts(group, {0});
  if (group.types[0].is_floating()) return {total.Over(Exact(1))};
  return FitSum(total.finite, group.types[0].id);
}

ExpectedCell AbsSum(PlainGroup group) {
  for (Row& row : group.rows) {
    if (auto* number = std::get_if<double>(&row[0])) *number = std::abs(*number);
    if (auto* number = std::get_if<Int128>(&row[0])) *number = std::max(*number, -*number);
  }
  return Sum(group);
}

ExactNumber RowCount(const PlainGroup& group) { return Exact(Int128{group.rows.size()}); }

ExpectedCell Average(const PlainGroup& group) {
  return {SumOfProducts(group, {0}).Over(RowCount(group) * Unit(group.types[0])),
          UlpsForDecimals(group)};
}

PlainAggregate Spread(bool of_sample, bool root) {
  return [=](const PlainGroup& group) -> ExpectedCell {
    if (of_sample && group.rows.size() == 1) return {Null{}};
    const Total sum = SumOfProducts(group, {0});
    if (!sum.is_finite()) return {kNaN};
    const ExactNumber n = RowCount(group);
    const ExactNumber unit = Unit(group.types[0]);
    const ExactNumber above = n * SumOfProducts(group, {0, 0}).finite - sum.finite * sum.finite;
    const ExactNumber below = n * (n - Exact(of_sample ? 1 : 0)) * unit * unit;
    if (root) return {RootOfQuotient(above, below), kRoundedUlps};
    return {Quotient(above, below), UlpsForDecimals(group)};
  };
}

ExpectedCell WeightedSum(const PlainGroup& group) {
  const Total total = SumOfProducts(group, {0, 1});
  const auto is_whole = [](const DataType& t) { return t.is_integer() || t.id == TypeId::kBool; };
  if (is_whole(group.types[0]) && is_whole(group.types[1])) {
    return FitSum(total.finite, TypeId::kInt64);
  }
  return {total.Over(Unit(group.types[0]) * Unit(group.types[1])), UlpsForDecimals(group)};
}

ExpectedCell WeightedAverage(const PlainGroup& group) {
  const Total weight = SumOfProducts(group, {1});
  if (!weight.is_finite()) return {kNaN};
  return {SumOfProducts(group, {0, 1}).Over(weight.finite * Unit(group.types[0])), kRoundedUlps};
}

Row FirstArguments(const PlainGroup& group) {
  Row values;
  for (const Row& row : group.rows) values.push_back(row[0]);
  return values;
}

Row Sorted(const PlainGroup& group) {
  Row values = FirstArguments(group);
  std::sort(values.begin(), values.end(), ValueLess());
  return values;
}

Row Distinct(const PlainGroup& group) {
  const Row values = FirstArguments(group);
  const std::set<Value, ValueLess> distinct(values.begin(), values.end());
  return {distinct.begin(), distinct.end()};
}

ExpectedCell Quantile(const PlainGroup& group, double p) {
  const Row values = Sorted(group);
  const DataType& type = group.types[0];
  const double position = static_cast<double>(values.size() - 1) * p;
  const Value& low = values[static_cast<size_t>(std::floor(position))];
  const Value& high = values[static_cast<size_t>(std::ceil(position))];
  if (!type.is_numeric() && type.id != TypeId::kTimestamp) return {low};
  if (!std::isfinite(Roughly(low) + 0 * Roughly(high))) {
    return {Canonical(Roughly(low) + Roughly(high))};
  }
  const ExactNumber fraction = ExactNumber::FromDouble(position - std::floor(position));
  const ExactNumber between = Exact(low) + (Exact(high) - Exact(low)) * fraction;
  if (type.id == TypeId::kTimestamp) return {between.Floor()};
  return {Quotient(between, Unit(type)), kRoundedUlps};
}

ExpectedCell ApproximateQuantile(const PlainGroup& group) {
  const Row values = Sorted(group);
  const auto n = static_cast<double>(values.size());
  // The rank that DuckDB's quantile_disc takes.
  const double rank = std::max(1.0, n - std::floor(n - n * group.parameters[0]));
  const Value& value = values[static_cast<size_t>(rank) - 1];
  if (!std::isfinite(Roughly(value))) return {value};
  return {.value = Quotient(Exact(value), Unit(group.types[0])), .relative = 0.01};
}

// Puts the rows in the order that breaks ties: their own, or else that of their values.
void SortForTies(PlainGroup& group) {
  if (!group.has_order) std::sort(group.rows.begin(), group.rows.end(), ValueLess());
}

bool SecondIsLess(const Row& a, const Row& b) { return ValueLess()(a[1], b[1]); }

Row InOrder(PlainGroup group) {
  SortForTies(group);
  if (group.types.size() == 2) std::stable_sort(group.rows.begin(), group.rows.end(), SecondIsLess);
  return FirstArguments(group);
}

ExpectedCell ArgMin(PlainGroup group) {
  SortForTies(group);
  return {std::min_element(group.rows.begin(), group.rows.end(), SecondIsLess)->front()};
}

ExpectedCell ArgMax(PlainGroup group) {
  SortForTies(group);
  return {std::max_element(group.rows.begin(), group.rows.end(), SecondIsLess)->front()};
}

ExpectedCell Count(size_t count) { return {Int128{count}}; }

ExpectedCell CountIf(const PlainGroup& group) {
  const auto is_true = [](const Row& row) { return Roughly(row[0]) != 0; };
  return Count(std::count_if(group.rows.begin(), group.rows.end(), is_true));
}

ExpectedCell Unique(const PlainGroup& group) {
  const Row values = Distinct(group);
  return {values.size() == 1 ? values[0] : Value()};
}

PlainAggregate SkippingNulls(PlainAggregate aggregate) {
  return [aggregate = std::move(aggregate)](PlainGroup group) {
    std::erase_if(group.rows,
                  [](const Row& row) { return std::any_of(row.begin(), row.end(), IsNull); });
    return aggregate(std::move(group));
  };
}

PlainAggregate NullIfEmpty(PlainAggregate aggregate) {
  return [aggregate = std::move(aggregate)](PlainGroup group) {
    return group.rows.empty() ? ExpectedCell{} : aggregate(std::move(group));
  };
}

}  // namespace

PlainAggregate OfValues(PlainAggregate aggregate) {
  return SkippingNulls(NullIfEmpty(std::move(aggregate)));
}

PlainAggregates BuiltinPlainAggregates() {
  using Group = const PlainGroup&;
  PlainAggregates all;
  all["count"] = SkippingNulls([](Group g) { return Count(g.rows.size()); });
  all["count_if"] = SkippingNulls(CountIf);
  all["count_distinct"] = SkippingNulls([](Group g) { return Count(Distinct(g).size()); });
  all["sum"] = OfValues(Sum);
  all["abs_sum"] = OfValues(AbsSum);
  all["avg"] = OfValues(Average);
  all["var"] = OfValues(Spread(/*of_sample=*/true, /*root=*/false));
  all["std"] = OfValues(Spread(/*of_sample=*/true, /*root=*/true));
  all["var_pop"] = OfValues(Spread(/*of_sample=*/false, /*root=*/false));
  all["std_pop"] = OfValues(Spread(/*of_sample=*/false, /*root=*/true));
  all["wsum"] = OfValues(WeightedSum);
  all["wavg"] = OfValues(WeightedAverage);
  all["min"] = OfValues([](Group g) { return ExpectedCell{Sorted(g).front()}; });
  all["max"] = OfValues([](Group g) { return ExpectedCell{Sorted(g).back()}; });
  all["median"] = OfValues([](Group g) { return Quantile(g, 0.5); });
  all["quantile"] = OfValues([](Group g) { return Quantile(g, g.parameters[0]); });
  all["approx_quantile"] = OfValues(ApproximateQuantile);
  all["distinct"] = OfValues([](Group g) { return ExpectedCell{Distinct(g)}; });
  all["unique"] = OfValues(Unique);
  all["arg_min"] = OfValues(ArgMin);
  all["arg_max"] = OfValues(ArgMax);
  all["list"] = NullIfEmpty([](Group g) { return ExpectedCell{InOrder(g)}; });
  all["first"] = NullIfEmpty([](Group g) { return ExpectedCell{InOrder(g).front()}; });
  all["last"] = NullIfEmpty([](Group g) { return ExpectedCell{InOrder(g).back()}; });
  return all;
}

}  // namespace tickset::verify
