#include "tickset/aggregation/aggregate_builder.h"

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/column/sort_key.h"

namespace tickset {
namespace {

ColumnView AsItIs(absl::Span<const ColumnView> columns, ColumnBuffer&) { return columns[0]; }

// Makes the first column's numbers into `T`s, one by one.
template <typename T, typename Function>
Lane::Convert EachNumber(TypeId from, Function function) {
  return [=](absl::Span<const ColumnView> columns, ColumnBuffer& out) {
    VisitCellType(from, [&]<typename Cell>(Cell) {
      if constexpr (std::is_invocable_v<Function, Cell>) {
        const Cell* cells = columns[0].as<Cell>();
        std::transform(cells, cells + columns[0].size, out.Extend<T>(columns[0].size), function);
      }
    });
    return out.view();
  };
}

}  // namespace

Lane Lane::Plain(size_t column, const DataType& type) {
  return {"plain", {{column}}, type, AsItIs};
}

size_t AggregatePlan::AddLane(Lane lane) {
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i].kind == lane.kind && lanes[i].columns == lane.columns) return i;
  }
  lanes.push_back(std::move(lane));
  return lanes.size() - 1;
}

const DataType& AggregateBuilder::TypeOf(Lane::Column column) const {
  static const DataType kRowKeyType(TypeId::kInt64);
  return column.index == Lane::kRowKey ? kRowKeyType : source_.schema[column.index].type;
}

std::optional<Lane::Column> AggregateBuilder::row_order() const {
  if (source_.order == TableShape::Order::kNone) return std::nullopt;
  const bool by_key = source_.order == TableShape::Order::kByRowKey;
  return Lane::Column{by_key ? Lane::kRowKey : source_.order_column, /*keeps_nulls=*/true};
}

absl::Status AggregateBuilder::WrongType(size_t argument, std::string_view wanted) const {
  return absl::InvalidArgumentError(absl::StrCat(call_.function, " needs ", std::string(wanted),
                                                 ", but '", call_.columns[argument], "' is ",
                                                 type(argument).ToString()));
}

Input<Present> AggregateBuilder::Presence(size_t argument) {
  return Derive<Present>(Lane::Plain(columns_[argument], type(argument)));
}

Input<std::string_view> AggregateBuilder::Bytes(size_t argument) {
  return {Presence(argument).lane};
}

template <typename T>
Input<T> AggregateBuilder::Numbers(size_t argument, std::optional<size_t> paired) {
  const TypeId id = std::is_same_v<T, double>    ? TypeId::kDouble
                    : std::is_same_v<T, int64_t> ? TypeId::kInt64
                                                 : TypeId::kDecimal;
  Lane lane{"to " + DataType(id).ToString(), {column(argument)}, id, AsItIs};
  if (paired && column(*paired) != column(argument)) lane.columns.push_back(column(*paired));
  if (type(argument).id != id) {
    lane.convert = EachNumber<T>(type(argument).id, []<typename Cell>(Cell cell)
                                   requires std::is_convertible_v<Cell, T>
                                 { return static_cast<T>(cell); });
  }
  return Derive<T>(std::move(lane));
}

template Input<int64_t> AggregateBuilder::Numbers(size_t, std::optional<size_t>);
template Input<Int128> AggregateBuilder::Numbers(size_t, std::optional<size_t>);
template Input<double> AggregateBuilder::Numbers(size_t, std::optional<size_t>);

Input<int64_t> AggregateBuilder::Ordinals(size_t argument) {
  const TypeId id = type(argument).id;
  if (id == TypeId::kInt64 || id == TypeId::kTimestamp) return {Presence(argument).lane};
  const auto to_ordinal = []<typename Cell>(Cell cell)
    requires(sizeof(Cell) <= sizeof(int64_t))
  { return ToOrdinal(cell); };
  return Derive<int64_t>(
      {"ordinals", {column(argument)}, TypeId::kInt64, EachNumber<int64_t>(id, to_ordinal)});
}

Input<std::string_view> AggregateBuilder::SortKeys(const std::vector<KeyPart>& parts) {
  Lane lane{"sort keys ", {}, TypeId::kBinary};
  std::vector<DataType> types;
  for (const KeyPart& part : parts) {
    lane.kind += part.descending ? '-' : '+';
    lane.columns.push_back(part.column);
    types.push_back(TypeOf(part.column));
  }
  lane.convert = [parts, types](absl::Span<const ColumnView> columns, ColumnBuffer& out) {
    std::string key;
    for (size_t row = 0; row < columns[0].size; ++row) {
      key.clear();
      for (size_t i = 0; i < parts.size(); ++i) {
        const size_t start = key.size();
        AppendSortKey(types[i], columns[i], row, key);
        if (parts[i].descending) ReverseOrder(absl::MakeSpan(key).subspan(start));
      }
      out.Append(key);
    }
    return out.view();
  };
  return Derive<std::string_view>(std::move(lane));
}

void AggregateBuilder::BeforeResults(std::function<void(Records)> prefetch) {
  auto& read = plan_.outputs.back().read;
  read = [prefetch = std::move(prefetch), then = std::move(read)](Records records, Moment moment,
                                                                  ColumnBuffer& out) {
    prefetch(records);
    then(records, moment, out);
  };
}

void AggregateBuilder::ConvertLastFromOrdinals(const DataType& type) {
  Output& output = plan_.outputs.back();
  output.field.type = type;
  if (type.id == TypeId::kInt64 || type.id == TypeId::kTimestamp) return;
  output.read = [type, read = std::move(output.read)](Records records, Moment moment,
                                                      ColumnBuffer& out) {
    ColumnBuffer ordinals(TypeId::kInt64);
    read(records, moment, ordinals);
    AppendFromOrdinals(type, ordinals.view(), out);
  };
}

size_t AggregateBuilder::FindAccumulator(std::type_index type,
                                         const std::vector<size_t>& lanes) const {
  const auto found = std::ranges::find_if(plan_.accumulators, [&](const Accumulator& other) {
    return other.type == type && other.lanes == lanes;
  });
  return found - plan_.accumulators.begin();
}

absl::Status AggregateBuilder::Finish(Output output) {
  output.field.name = call_.name;
  for (const size_t index : output.accumulators) {
    Accumulator& accumulator = plan_.accumulators[index];
    if (accumulator.remove == nullptr && !append_only()) {
      return absl::InvalidArgumentError(absl::StrCat(
          call_.function, " has a state with no Remove, so its source must be append-only"));
    }
    absl::StrAppend(&accumulator.users, accumulator.users.empty() ? "" : ", ", call_.name);
    output.lanes.insert(output.lanes.end(), accumulator.lanes.begin(), accumulator.lanes.end());
  }
  plan_.outputs.push_back(std::move(output));
  return absl::OkStatus();
}

}  // namespace tickset
