// The recompute is the oracle of other tests, so here it meets known answers and the hardware.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "tickset/engine/verify/exact_number.h"
#include "tickset/engine/verify/verifier.h"

namespace tickset::verify {
namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

Value I(int64_t value) { return Int128{value}; }

TEST(ExactNumber, RoundsAsIeeeArithmeticDoes) {
  std::mt19937_64 random(1);
  const ExactNumber one = ExactNumber::FromInteger(1);
  for (int i = 0; i < 1500; ++i) {
    const auto x = std::bit_cast<double>(random());
    const auto y = i % 2 == 0 ? std::bit_cast<double>(random()) : x * -0.7;
    if (!std::isfinite(x) || !std::isfinite(y)) continue;
    const ExactNumber a = ExactNumber::FromDouble(x);
    const ExactNumber b = ExactNumber::FromDouble(y);
    ASSERT_EQ(Quotient(a + b, one), x + y);
    ASSERT_EQ(Quotient(a * b, one), x * y);
    ASSERT_EQ(Quotient(a, b), x / y);
    ASSERT_TRUE(Matches({std::abs(x), 1}, RootOfQuotient(a * a, one)));
  }
  EXPECT_TRUE(ExactNumber::FromDouble(-2.5).Floor() == -3);
}

bool Gives(const std::string& function, const std::vector<DataType>& types,
           const std::vector<Row>& rows, const Value& answer, double parameter = 0.5,
           bool has_order = true) {
  const PlainGroup group{rows, types, {parameter}, has_order};
  return Matches(BuiltinPlainAggregates().at(function)(group), answer);
}

TEST(PlainAggregates, GiveKnownAnswers) {
  const DataType real = TypeId::kDouble;
  const DataType whole = TypeId::kInt64;
  EXPECT_TRUE(Gives("sum", {real}, {{1e17}, {3.0}, {Null{}}, {-1e17}}, 3.0));
  EXPECT_TRUE(Gives("sum", {real}, {{kInf}, {-kInf}}, kNaN));
  EXPECT_TRUE(Gives("sum", {whole}, {{I(INT64_MAX)}, {I(10)}}, CellError{}));
  EXPECT_TRUE(Gives("sum", {whole}, {{Null{}}}, Null{}));
  EXPECT_TRUE(Gives("avg", {DataType::Decimal(9, 2)}, {{I(150)}, {I(100)}}, 1.25));
  EXPECT_TRUE(Gives("var", {real}, {{4e12 + 1}, {4e12 + 2}, {4e12 + 3}}, 1.0));
  EXPECT_TRUE(Gives("std_pop", {real}, {{1e300}, {-1e300}}, 1e300));
  EXPECT_TRUE(Gives("wsum", {real, real}, {{kInf, 0.0}}, kNaN));
  EXPECT_TRUE(Gives("wavg", {whole, whole}, {{I(1), I(1)}, {I(2), I(-1)}}, -kInf));
  EXPECT_TRUE(Gives("max", {real}, {{kNaN}, {kInf}}, kNaN));
  EXPECT_TRUE(Gives("quantile", {whole}, {{I(10)}, {I(0)}}, 2.5, 0.25));
  EXPECT_TRUE(Gives("median", {real}, {{1.0}, {kInf}}, kInf));
  EXPECT_TRUE(Gives("approx_quantile", {whole}, {{I(100)}, {I(200)}}, 100.9));
  EXPECT_FALSE(Gives("approx_quantile", {whole}, {{I(100)}, {I(200)}}, 101.1));
  EXPECT_TRUE(Gives("list", {whole}, {{I(2)}, {Null{}}}, Row{I(2), Null{}}));
  const std::vector<Row> tied = {{I(9), I(1)}, {I(4), I(1)}};
  EXPECT_TRUE(Gives("arg_max", {whole, whole}, tied, I(9)));
  EXPECT_TRUE(Gives("arg_max", {whole, whole}, tied, I(4), 0, /*has_order=*/false));
}

const Schema kSchema = {{"id", TypeId::kInt64}, {"x", TypeId::kInt64}};

Lines MakeLines(const std::vector<Row>& rows, std::vector<LineOp> ops = {}) {
  return {*Batch::FromRows(kSchema, rows), std::move(ops)};
}

std::vector<Row> Live(const SourceKind& kind, const Lines& lines) {
  LiveRows live(kSchema, kind);
  live.Apply(lines);
  return live.ToRows();
}

TEST(LiveRows, FollowEachKindOfSource) {
  const Row a = {I(1), I(5)};
  const Row b = {I(2), I(9)};
  const Row c = {I(1), I(7)};
  const std::vector ops = {LineOp::kPut, LineOp::kPut, LineOp::kPut, LineOp::kDelete};
  EXPECT_TRUE(Live(KeyedSource{{"id"}}, MakeLines({a, b, c})) == std::vector<Row>({c, b}));
  EXPECT_TRUE(Live(BagSource{}, MakeLines({a, b, a, a}, ops)) == std::vector<Row>({b, a}));
  EXPECT_TRUE(Live(LastRowsSource{2}, MakeLines({a, b, c})) == std::vector<Row>({b, c}));
  EXPECT_TRUE(Live(LastSpanSource{"x", 2}, MakeLines({a, b, c})) == std::vector<Row>({b}));
}

TEST(Verifier, NamesTheGroupThatDiffers) {
  const GroupBySpec spec{.keys = {"id"}, .aggregates = {{"total", "sum", {"x"}}}};
  Graph graph;
  SourceTable* source = *graph.AddSource(kSchema, AppendSource{});
  const GroupBy* totals = *graph.AddGroupBy(*source, spec);
  Verifier verifier({.line_schema = kSchema, .source = AppendSource{}, .group_by = spec});

  const Lines lines = MakeLines({{I(1), I(5)}, {I(2), I(6)}});
  ASSERT_TRUE(source->Stage(lines).ok() && graph.Tick().ok());
  verifier.Apply(lines);
  EXPECT_TRUE(verifier.Check(*totals, *totals).ok());

  verifier.Apply(MakeLines({{I(2), I(1)}}));
  EXPECT_FALSE(verifier.IsDue());
  EXPECT_EQ(verifier.Check(*totals, *totals).message(),
            "the result differs from a recompute: group id=2 has total = 6 instead of 7");
  verifier.Apply(MakeLines({{I(2), I(-1)}, {I(3), I(0)}, {I(3), I(0)}}));
  EXPECT_TRUE(verifier.IsDue());
  EXPECT_EQ(verifier.Check(*totals, *totals).message(),
            "the result differs from a recompute: group id=3 is missing");
}

}  // namespace
}  // namespace tickset::verify
