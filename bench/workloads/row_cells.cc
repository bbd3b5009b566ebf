#include "tickset/bench/workloads/row_cells.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickset::bench {
namespace {

constexpr uint32_t kPricesPerSide = 100;
constexpr uint32_t kGroupsPerSymbol = 2 * kPricesPerSide;
constexpr size_t kLongTextBytes = 100;

// The finaliser of SplitMix64. It is a bijection, so distinct groups keep distinct keys.
uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// Four or more capitals, which no other number shares.
std::string Capitals(uint64_t number) {
  std::string capitals;
  for (; number > 0 || capitals.size() < 4; number /= 26) {
    capitals.push_back(static_cast<char>('A' + number % 26));
  }
  return capitals;
}

template <typename T, typename CellOf>
void Fill(absl::Span<const RowSeed> rows, ColumnBuffer& out, CellOf cell_of) {
  std::ranges::transform(rows, out.Extend<T>(rows.size()), cell_of);
}

void NullNineInTen(absl::Span<const RowSeed> rows, uint32_t RowSeed::* number, ColumnBuffer& out) {
  std::ranges::transform(rows, out.mutable_states(), [number](const RowSeed& row) {
    return Mix(row.*number) % 10 == 0 ? CellState::kValue : CellState::kNull;
  });
}

double WideRangeValue(const RowSeed& row) {
  const uint64_t bits = Mix(row.draw);
  const double significand = 1 + static_cast<double>(bits >> 12) * 0x1p-52;
  return std::ldexp(bits % 2 == 0 ? significand : -significand,
                    static_cast<int>(row.draw % 1993) - 996);
}

bool Uses(const Workload& workload, const std::string& column) {
  return std::ranges::any_of(workload.aggregates, [&](const AggregateSpec& aggregate) {
    return std::ranges::count(aggregate.columns, column) > 0;
  });
}

}  // namespace

RowCells::RowCells(const Workload& workload, uint64_t seed)
    : key_(workload.key), value_(workload.value), salt_(Mix(seed + 1)) {
  schema_.push_back({"id", TypeId::kInt64});
  AddKeyFields(workload.groups);
  key_count_ = schema_.size() - 1;
  schema_.push_back({"value", TypeId::kDouble});
  if (Uses(workload, "quantity")) schema_.push_back({"quantity", TypeId::kInt64});
  if (Uses(workload, "flag")) schema_.push_back({"flag", TypeId::kBool});
}

void RowCells::AddKeyFields(uint64_t groups) {
  switch (key_) {
    case KeyShape::kDense32:
      schema_.push_back({"key", TypeId::kInt32});
      break;
    case KeyShape::kText:
    case KeyShape::kLongText:
    case KeyShape::kCommonPrefix:
      schema_.push_back({"key", TypeId::kString});
      for (uint64_t group = 0; group < groups; ++group) {
        const size_t length = key_ == KeyShape::kText ? 4 + Scatter(group) % 37 : kLongTextBytes;
        texts_.push_back(MakeText(group, length));
      }
      break;
    case KeyShape::kBook:
      schema_.push_back({"symbol", TypeId::kString});
      schema_.push_back({"side", TypeId::kBool});
      schema_.push_back({"price", TypeId::kDouble});
      while (texts_.size() * kGroupsPerSymbol < groups) texts_.push_back(Capitals(texts_.size()));
      break;
    default:
      schema_.push_back({"key", TypeId::kInt64});
  }
}

std::string RowCells::MakeText(uint64_t number, size_t length) const {
  std::string text = Capitals(number);
  if (key_ == KeyShape::kCommonPrefix) return text.insert(0, length - text.size(), 'x');
  for (uint64_t bits = Scatter(number); text.size() < length;) {
    bits = Mix(bits);
    text.push_back(static_cast<char>('a' + bits % 26));
  }
  return text;
}

uint64_t RowCells::Scatter(uint64_t number) const { return Mix(number + salt_); }

Batch RowCells::Write(absl::Span<const RowSeed> rows) const {
  std::vector<ColumnBuffer> columns;
  columns.reserve(schema_.size());
  for (const Field& field : schema_) columns.emplace_back(field.type);
  Fill<uint64_t>(rows, columns[0], [](const RowSeed& row) { return row.id; });
  WriteKeys(rows, absl::MakeSpan(columns).subspan(1, key_count_));
  for (size_t i = 1 + key_count_; i < columns.size(); ++i) {
    WriteValues(rows, schema_[i], columns[i]);
  }
  return Batch::FromBuffers(schema_, std::move(columns), rows.size()).value();
}

void RowCells::WriteKeys(absl::Span<const RowSeed> rows, absl::Span<ColumnBuffer> out) const {
  using Seed = const RowSeed&;
  switch (key_) {
    case KeyShape::kDense32:
      Fill<uint32_t>(rows, out[0], [](Seed row) { return row.group; });
      break;
    case KeyShape::kDense64:
      Fill<uint64_t>(rows, out[0], [](Seed row) { return row.group; });
      break;
    case KeyShape::kHighBits:
      Fill<uint64_t>(rows, out[0], [](Seed row) { return uint64_t{row.group} << 32; });
      break;
    case KeyShape::kScattered:
    case KeyShape::kMostlyNull:
      Fill<uint64_t>(rows, out[0], [this](Seed row) { return Scatter(row.group); });
      if (key_ == KeyShape::kMostlyNull) NullNineInTen(rows, &RowSeed::group, out[0]);
      break;
    case KeyShape::kText:
    case KeyShape::kLongText:
    case KeyShape::kCommonPrefix:
      Fill<std::string_view>(rows, out[0],
                             [this](Seed row) -> std::string_view { return texts_[row.group]; });
      break;
    case KeyShape::kBook:
      Fill<std::string_view>(rows, out[0], [this](Seed row) -> std::string_view {
        return texts_[row.group / kGroupsPerSymbol];
      });
      Fill<uint8_t>(rows, out[1], [](Seed row) { return row.group / kPricesPerSide % 2; });
      Fill<double>(rows, out[2], [this](Seed row) {
        const uint64_t lowest_cents = 1'000 + Scatter(row.group / kGroupsPerSymbol) % 50'000;
        return static_cast<double>(lowest_cents + row.group % kGroupsPerSymbol) / 100;
      });
      break;
  }
}

void RowCells::WriteValues(absl::Span<const RowSeed> rows, const Field& field,
                           ColumnBuffer& out) const {
  using Seed = const RowSeed&;
  if (field.type.id == TypeId::kInt64) {
    Fill<uint64_t>(rows, out, [](Seed row) { return 1 + Mix(row.draw) % 1'000; });
  } else if (field.type.id == TypeId::kBool) {
    Fill<uint8_t>(rows, out, [](Seed row) { return row.draw % 2; });
  } else if (value_ == ValueShape::kWideRange) {
    Fill<double>(rows, out, WideRangeValue);
  } else {
    Fill<double>(rows, out, [](Seed row) { return (1 + row.draw % 100'000) / 100.0; });
    if (value_ == ValueShape::kMostlyNull) NullNineInTen(rows, &RowSeed::draw, out);
  }
}

}  // namespace tickset::bench
