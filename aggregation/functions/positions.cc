// Aggregates that pick or list values by their rows' positions. Each row is one sort key: what it
// is ordered by, its place in the source, and then its value.
#include "tickset/aggregation/functions/functions.h"
#include "tickset/aggregation/functions/ordered_states.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset::functions {
namespace {

class RowKeyFormat {
 public:
  // With `keeps_nulls`, a row counts even if its value or what it is ordered by is null.
  static absl::StatusOr<RowKeyFormat> Make(AggregateBuilder& builder, bool keeps_nulls,
                                           bool descending = false) {
    std::vector<AggregateBuilder::KeyPart> parts;
    if (builder.arguments() == 2) {
      parts.push_back({{builder.column(1).index, keeps_nulls}, descending});
    }
    if (const auto order = builder.row_order()) parts.push_back({*order});
    if (parts.empty()) {
      return absl::InvalidArgumentError(
          "these rows have no order, as in any result, signed batch or mergeable state, so give a "
          "column to order them by as a second argument");
    }
    RowKeyFormat format;
    format.starts_descending_ = descending;
    for (const auto& part : parts) format.order_types_.push_back(builder.TypeOf(part.column));
    parts.push_back({{builder.column(0).index, keeps_nulls}});
    format.keys_ = builder.SortKeys(parts);
    return format;
  }

  Input<std::string_view> keys() const { return keys_; }

  // The sort key of the row's value.
  std::string_view ValueOf(std::string_view key) const {
    if (starts_descending_) {
      std::string ascending(key);
      ReverseOrder(absl::MakeSpan(ascending));
      std::string_view rest = ascending;
      key.remove_prefix(TakeSortKey(order_types_[0], rest).size());
    }
    for (size_t i = starts_descending_; i < order_types_.size(); ++i) {
      TakeSortKey(order_types_[i], key);
    }
    return key;
  }

 private:
  std::vector<DataType> order_types_;
  bool starts_descending_ = false;
  Input<std::string_view> keys_{};
};

absl::Status DefinePick(AggregateBuilder& builder, absl::StatusOr<RowKeyFormat> made, End end) {
  TICKSET_ASSIGN_OR_RETURN(const RowKeyFormat format, std::move(made));
  return VisitEnd(builder, format.keys(), end, [&](auto pick, auto state) {
    const auto append = [=, type = builder.type(0)](const auto& keys, ColumnBuffer& out) {
      keys.empty() ? out.AppendNull()
                   : AppendFromSortKey(type, format.ValueOf(pick(keys).value), out);
    };
    return builder.AppendedResult(builder.type(0), append, state);
  });
}

}  // namespace

absl::Status First(AggregateBuilder& builder) {
  return DefinePick(builder, RowKeyFormat::Make(builder, /*keeps_nulls=*/true), End::kLeast);
}

absl::Status Last(AggregateBuilder& builder) {
  return DefinePick(builder, RowKeyFormat::Make(builder, /*keeps_nulls=*/true), End::kGreatest);
}

absl::Status ArgMin(AggregateBuilder& builder) {
  return DefinePick(builder, RowKeyFormat::Make(builder, /*keeps_nulls=*/false), End::kLeast);
}

// The least of a descending order, so that ties still go to the earliest row.
absl::Status ArgMax(AggregateBuilder& builder) {
  return DefinePick(builder,
                    RowKeyFormat::Make(builder, /*keeps_nulls=*/false, /*descending=*/true),
                    End::kLeast);
}

absl::Status List(AggregateBuilder& builder) {
  using Rows = AllKeys<std::string_view>;
  TICKSET_ASSIGN_OR_RETURN(const auto format, RowKeyFormat::Make(builder, /*keeps_nulls=*/true));
  const auto result = [format](const Rows& rows, ColumnBuffer& out) {
    std::string list;
    rows.ForEach([&](std::string_view key, uint64_t count) {
      while (count-- > 0) list += format.ValueOf(key);
    });
    list.empty() ? out.AppendNull() : out.Append(list);
  };
  return builder.AppendedResult(DataType::List(builder.type(0)), result,
                                builder.Accumulate<Rows>(format.keys()));
}

}  // namespace tickset::functions
