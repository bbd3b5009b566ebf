// A host that owns its rows, and adds an aggregate of its own.
#include <iostream>
#include <vector>

#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/aggregation/group_by.h"

using tickset::ArrayColumn, tickset::Moment, tickset::RowSet, tickset::TypeId;

struct Checksum {
  static constexpr auto kHistory = tickset::History::kCopyState;
  void Add(int64_t value) { bits ^= value; }
  bool Remove(int64_t value) { return Add(value), true; }
  int64_t bits = 0;
};

absl::Status DefineChecksum(tickset::AggregateBuilder& builder) {
  if (!builder.type(0).is_integer()) return builder.WrongType(0, "an integer");
  const auto state = builder.Accumulate<Checksum>(builder.Numbers<int64_t>(0));
  return builder.Result<int64_t>(
      TypeId::kInt64, [](const Checksum& sum) { return sum.bits; }, state);
}

void Print(const char* op, const tickset::GroupBy& result, const RowSet& rows, Moment moment) {
  for (const tickset::Row& row : tickset::Snapshot(result, rows, moment).value().ToRows()) {
    std::cout << op;
    for (size_t i = 0; i < row.size(); ++i) {
      std::cout << ' ' << tickset::DescribeValue(result.schema()[i].type, row[i]);
    }
    std::cout << '\n';
  }
}

int main() {
  tickset::GroupBySpec spec;
  spec.keys = {"sym"};
  spec.aggregates = {{"total", "sum", {"qty"}}, {"check", "checksum", {"qty"}}};
  spec.functions["checksum"] = {DefineChecksum};
  const tickset::Schema schema = {{"sym", TypeId::kString}, {"qty", TypeId::kInt64}};
  const auto result = tickset::GroupBy::Make({schema}, spec).value();

  // The host's columns, indexed by row key, as they are and as they were before the tick.
  std::vector<std::string_view> syms = {"AAA", "BBB", "AAA"};
  std::vector<int64_t> qtys = {5, 7, 1};
  std::vector<int64_t> old_qtys;

  const auto tick = [&](const tickset::Update& update) {
    const ArrayColumn sym(TypeId::kString, syms);
    const ArrayColumn qty(TypeId::kInt64, qtys);
    const ArrayColumn old_qty(TypeId::kInt64, old_qtys);
    const absl::Status status = result->Apply(update, {&sym, &qty}, {&sym, &old_qty});
    if (!status.ok()) std::cout << "refused: " << status.message() << '\n';
    Print("-", *result, result->update().removed, Moment::kPrevious);
    Print("+", *result, result->update().added, Moment::kCurrent);
    Print("~", *result, result->update().modified, Moment::kCurrent);
    old_qtys = qtys;
  };

  tick({.added = RowSet::Flat(3)});
  qtys[2] = 2;
  const RowSet second = RowSet::FromKeys({1}).value();
  tick({.removed = second, .modified = RowSet::FromKeys({2}).value(), .modified_columns = {1}});
  tick({.removed = second});
}
