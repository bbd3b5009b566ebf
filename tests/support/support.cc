#include "tickset/tests/support/support.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "tickset/engine/verify/recompute.h"

namespace tickset {

void PrintTo(const Value& value, std::ostream* out) {
  const auto* error = std::get_if<CellError>(&value);
  *out << (error != nullptr ? "error: " + error->cause : DescribeValue(TypeId::kInt64, value));
}

namespace test {
namespace {

double AwkwardDouble(uint64_t pick, uint64_t bits) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> edges = {0.0,
                                     -0.0,
                                     1e17,
                                     -1e17,
                                     Limits::max(),
                                     -Limits::max(),
                                     Limits::min(),
                                     5e-324,
                                     Limits::infinity(),
                                     -Limits::infinity(),
                                     Limits::quiet_NaN(),
                                     -Limits::quiet_NaN()};
  if (pick % 16 == 15) return edges[bits % edges.size()];
  if (pick % 16 == 14) return std::bit_cast<double>(bits);
  if (pick % 16 > 10)
    return std::ldexp(static_cast<int32_t>(bits), static_cast<int>(bits >> 57) - 80);
  return static_cast<int16_t>(bits) / 100.0;
}

template <typename Integer>
Int128 AwkwardInteger(uint64_t pick, uint64_t bits) {
  if (pick % 16 == 15)
    return bits % 2 == 0 ? std::numeric_limits<Integer>::max()
                         : std::numeric_limits<Integer>::min();
  return static_cast<Integer>(pick % 16 == 14 ? bits : pick - pick % 5 / 4 * 2 * pick);
}

}  // namespace

testing::Matcher<absl::Status> Fails(absl::StatusCode code, const std::string& part_of_message) {
  return testing::AllOf(testing::Property(&absl::Status::code, code),
                        testing::ResultOf([](const auto& status) { return status.ToString(); },
                                          testing::HasSubstr(part_of_message)));
}

Batch Rows(const Schema& schema, const std::vector<Row>& rows) {
  return Batch::FromRows(schema, rows).value();
}

bool Identical(const Value& a, const Value& b) {
  if (a.index() != b.index()) return false;
  if (const auto* real = std::get_if<double>(&a)) {
    return std::bit_cast<uint64_t>(*real) == std::bit_cast<uint64_t>(std::get<double>(b));
  }
  if (const auto* list = std::get_if<Row>(&a)) return Identical(*list, std::get<Row>(b));
  return a == b;
}

bool Identical(const Row& a, const Row& b) {
  return std::ranges::equal(a, b, [](const Value& x, const Value& y) { return Identical(x, y); });
}

std::vector<Row> Sorted(const TickingTable& table) {
  std::vector<Row> rows = verify::ReadRows(table, table.rows());
  std::sort(rows.begin(), rows.end(), verify::ValueLess());
  return rows;
}

uint64_t Random::Take(size_t bytes) {
  if (choices_.size() < bytes) return engine_();
  uint64_t number = 0;
  choices_.remove_prefix(choices_.copy(reinterpret_cast<char*>(&number), bytes));
  return number;
}

DataType Random::Type() {
  if (OneIn(3)) return OneOf<DataType>({TypeId::kDouble, TypeId::kInt64, TypeId::kString});
  const auto id = static_cast<TypeId>(Below(static_cast<uint64_t>(TypeId::kBinary) + 1));
  if (id == TypeId::kDecimal)
    return OneOf<DataType>({DataType::Decimal(38, 6), DataType::Decimal(9, 2)});
  return id == TypeId::kTimestamp ? DataType::Timestamp(TimeUnit::kMilli) : id;
}

Value Random::Cell(const DataType& type, uint64_t variety) {
  const uint64_t pick = Below(variety) * 7;
  if (pick % 11 == 3) return Null{};
  uint64_t bits = (pick + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
  if (pick % 16 == 15) bits = Bits();
  if (type.id == TypeId::kBool) return Int(pick % 2);
  return VisitCellType(type.id, [&]<typename T>(T) -> Value {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return pick == 0 ? ""
                       : std::string(bits % 40, pick % 3 == 0 ? '\0' : 'a') + absl::StrCat(pick);
    } else if constexpr (std::is_floating_point_v<T>) {
      const double real = AwkwardDouble(pick, bits);
      const bool overflows = std::isfinite(real) && std::abs(real) > std::numeric_limits<T>::max();
      return double{overflows ? std::numeric_limits<T>::max() : static_cast<T>(real)};
    } else if constexpr (std::is_same_v<T, Int128>) {
      const Int128 unscaled = AwkwardInteger<int64_t>(pick, bits);
      return (pick % 16 > 13 ? unscaled * (bits >> 1) : unscaled) % PowerOfTen(type.precision);
    } else {
      return AwkwardInteger<T>(pick, bits);
    }
  });
}

std::vector<AggregateSpec> Random::Aggregates(const TableShape& shape) {
  std::vector<AggregateSpec> calls;
  for (const auto& [function, definition] : BuiltinFunctions()) {
    for (int columns = definition.min_columns; columns <= definition.max_columns; ++columns) {
      AggregateSpec call{absl::StrCat(function, columns), function, {"x", "y"}};
      if (OneIn(4)) std::swap(call.columns[0], call.columns[1]);
      call.columns.resize(columns);
      call.parameters.resize(definition.parameters, OneOf<double>({0, 0.1, 0.25, 0.9, 1}));
      if (GroupBy::Make(shape, {.aggregates = {call}}).ok()) calls.push_back(call);
    }
  }
  std::shuffle(calls.begin(), calls.end(), engine_);
  // With few aggregates, more ticks leave a touched group as it was.
  if (OneIn(2)) calls.resize(Below(3));
  return calls;
}

void ForEachSeed(int count, const std::function<void(Random&)>& play) {
  int rounds = 1;
  if (const char* text = std::getenv("TICKSET_TEST_ROUNDS")) {
    ASSERT_TRUE(absl::SimpleAtoi(text, &rounds));
  }
  for (int seed = 0; seed < count * rounds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    Random random(seed);
    play(random);
  }
}

Follower::Follower(const TickingTable& table, bool is_minimal)
    : table_(table),
      is_minimal_(is_minimal),
      rows_(table.rows()),
      cells_(Read(rows_, Moment::kCurrent)) {}

std::map<RowKey, Row> Follower::Read(const RowSet& rows, Moment moment) const {
  std::vector<Row> cells = verify::ReadRows(table_, rows, moment);
  std::map<RowKey, Row> by_key;
  ForEachChunk(rows, [&](RowKeys keys) {
    for (const RowKey key : keys) by_key.emplace(key, std::move(cells[by_key.size()]));
  });
  return by_key;
}

void Follower::CheckTick() {
  const Update& update = table_.update();
  if (table_.shape().append_only) {
    ASSERT_EQ(update.added, table_.rows());
    return;
  }
  ASSERT_EQ(update.added, table_.rows() - rows_);
  ASSERT_EQ(update.removed, rows_ - table_.rows());
  ASSERT_TRUE(update.modified.IsSubsetOf(rows_ & table_.rows()));
  for (const auto& [key, row] : Read(rows_, Moment::kPrevious)) {
    ASSERT_TRUE(Identical(row, cells_[key]))
        << testing::PrintToString(row) << " is given as previous for\n"
        << testing::PrintToString(cells_[key]);
  }
  std::map<RowKey, Row> cells = Read(table_.rows(), Moment::kCurrent);
  for (const auto& [key, row] : cells) {
    if (!rows_.Contains(key)) continue;
    bool changed = false;
    for (size_t column = 0; column < row.size(); ++column) {
      if (Identical(row[column], cells_[key][column])) continue;
      changed = true;
      ASSERT_THAT(update.modified_columns, testing::Contains(column));
    }
    if (!changed && !is_minimal_) continue;
    ASSERT_EQ(update.modified.Contains(key), changed) << testing::PrintToString(row);
  }
  rows_ = table_.rows();
  cells_ = std::move(cells);
}

}  // namespace test
}  // namespace tickset
