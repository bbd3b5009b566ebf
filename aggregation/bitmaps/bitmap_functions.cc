#include "tickset/aggregation/bitmaps/bitmap_functions.h"

#include <limits>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

#include "tickset/aggregation/aggregate_builder.h"
#include "tickset/aggregation/bitmaps/bitmap_states.h"
#include "tickset/aggregation/bitmaps/id_rows.h"

namespace tickset {
namespace {

using bitmaps::Bitmap;
using bitmaps::Union;

// Integers as ids of a bitmap of `type`.
Input<int64_t> Ids(AggregateBuilder& builder, const DataType& type) {
  const Int128 greatest =
      type.id == TypeId::kBitmap ? std::numeric_limits<uint32_t>::max() : kMaxRowKey;
  const auto convert = [greatest, type, from = builder.type(0)](
                           absl::Span<const ColumnView> columns, ColumnBuffer& out) {
    const ColumnView& cells = columns[0];
    int64_t* ids = out.Extend<int64_t>(cells.size);
    VisitCellType(from.id, [&]<typename Cell>(Cell) {
      if constexpr (std::is_integral_v<Cell>) {
        for (size_t i = 0; i < cells.size; ++i) {
          const Int128 id = cells.has_value(i) ? Int128{cells.as<Cell>()[i]} : 0;
          ids[i] = static_cast<int64_t>(id);
          if (id >= 0 && id <= greatest) continue;
          out.SetError(
              i, absl::StrCat("a ", type.ToString(), " holds ids from 0 to ",
                              DescribeValue(from, greatest), ", not ", DescribeValue(from, id)));
        }
      }
    });
    return out.view();
  };
  return builder.Derive<int64_t>(
      {"ids of " + type.ToString(), {builder.column(0)}, TypeId::kInt64, convert});
}

void AppendIfValid(std::string_view cell, TypeId type, ColumnBuffer& out) {
  std::string decoded;
  if (type == TypeId::kString) {
    if (!absl::Base64Unescape(cell, &decoded)) {
      return out.AppendError("not a valid Roaring bitmap: the text is not base64");
    }
    cell = decoded;
  }
  const absl::Status status = FromRoaring(cell).status();
  status.ok() ? out.Append(cell) : out.AppendError(status.message());
}

Input<std::string_view> ValidBitmaps(AggregateBuilder& builder) {
  const auto convert = [type = builder.type(0).id](absl::Span<const ColumnView> columns,
                                                   ColumnBuffer& out) {
    const ColumnView& cells = columns[0];
    for (size_t i = 0; i < cells.size; ++i) {
      cells.has_value(i) ? AppendIfValid(cells.as<std::string_view>()[i], type, out)
                         : out.AppendNull();
    }
    return out.view();
  };
  return builder.Derive<std::string_view>(
      {"valid bitmaps", {builder.column(0)}, TypeId::kBinary, convert});
}

void AppendBitmap(const std::optional<Bitmap>& bitmap, TypeId type, ColumnBuffer& out) {
  if (!bitmap) return out.AppendNull();
  const bool is_wide = bitmap->is_wide || type == TypeId::kBitmap64;
  const absl::StatusOr<std::string> bytes =
      ToRoaring(bitmap->ids, is_wide ? RoaringWidth::k64 : RoaringWidth::k32);
  bytes.ok() ? out.Append(*bytes) : out.AppendError(bytes.status().message());
}

// `Growing` is the state where rows never leave, and `Counted` the one where they do.
template <typename Growing, typename Counted, typename Cell>
absl::Status DefineUnion(AggregateBuilder& builder, TypeId type, Input<Cell> input) {
  const auto append = [type](const auto& state, Moment moment, ColumnBuffer& out) {
    AppendBitmap(state.At(moment), type, out);
  };
  const auto define = [&](auto state) {
    return builder.JournaledResult(type, append, [](const auto& s) { return s.changed(); }, state);
  };
  return builder.append_only() ? define(builder.Accumulate<Growing>(input))
                               : define(builder.Accumulate<Counted>(input));
}

absl::Status DefineIntersection(AggregateBuilder& builder, TypeId type,
                                Input<std::string_view> input) {
  const auto append = [type](const auto& state, ColumnBuffer& out) {
    AppendBitmap(state.Result(), type, out);
  };
  const auto define = [&](auto state) { return builder.AppendedResult(type, append, state); };
  return builder.append_only() ? define(builder.Accumulate<bitmaps::RunningIntersection>(input))
                               : define(builder.Accumulate<bitmaps::Intersection>(input));
}

AggregateFunction OfIds(TypeId type) {
  return {[type](AggregateBuilder& builder) {
    if (builder.type(0).is_integer()) {
      return DefineUnion<bitmaps::IdRows, bitmaps::CountedIdRows>(builder, type,
                                                                  Ids(builder, type));
    }
    return builder.WrongType(0, "integer ids (count_distinct counts values of any type)");
  }};
}

AggregateFunction OfBitmaps(decltype(&DefineIntersection) define) {
  return {[define](AggregateBuilder& builder) {
    const DataType& type = builder.type(0);
    if (!type.is_bytes() || type.id == TypeId::kList) {
      return builder.WrongType(0, "bitmaps, as bytes or base64");
    }
    return define(builder, type.id == TypeId::kBitmap64 ? type.id : TypeId::kBitmap,
                  ValidBitmaps(builder));
  }};
}

}  // namespace

void AddBitmapFunctions(FunctionTable& functions) {
  functions["bitmap"] = OfIds(TypeId::kBitmap);
  functions["bitmap64"] = OfIds(TypeId::kBitmap64);
  functions["bitmap_or"] =
      OfBitmaps(DefineUnion<Union<bitmaps::SeenIds>, Union<bitmaps::IdCounts>, std::string_view>);
  functions["bitmap_and"] = OfBitmaps(DefineIntersection);
}

}  // namespace tickset
