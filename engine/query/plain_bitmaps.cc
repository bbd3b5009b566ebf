#include "tickset/engine/query/plain_bitmaps.h"

#include <functional>
#include <optional>
#include <vector>

#include "tickset/rowset/roaring.h"

namespace tickset::query {
namespace {

using verify::ExpectedCell;
using verify::PlainGroup;

ExpectedCell Write(const absl::StatusOr<RowSet>& ids, RoaringWidth width) {
  const absl::StatusOr<std::string> bytes = ids.ok() ? ToRoaring(*ids, width) : ids.status();
  return {bytes.ok() ? Value(*bytes) : Value(CellError{})};
}

verify::PlainAggregate OfIds(RoaringWidth width) {
  return verify::OfValues([width](const PlainGroup& group) {
    std::vector<RowKey> ids;
    ids.reserve(group.rows.size());
    for (const Row& row : group.rows) ids.push_back(static_cast<RowKey>(std::get<Int128>(row[0])));
    return Write(RowSet::FromKeys(ids), width);
  });
}

template <typename Combine>
ExpectedCell Fold(const PlainGroup& group) {
  const TypeId type = group.types[0].id;
  const auto read = type == TypeId::kString ? FromRoaringBase64 : FromRoaring;
  RoaringWidth width = type == TypeId::kBitmap64 ? RoaringWidth::k64 : RoaringWidth::k32;
  std::optional<RowSet> result;
  for (const Row& row : group.rows) {
    const auto& cell = std::get<std::string>(row[0]);
    absl::StatusOr<RowSet> ids = read(cell, RoaringWidth::k32);
    if (!ids.ok()) {
      width = RoaringWidth::k64;
      ids = read(cell, width);
    }
    if (!ids.ok()) return {CellError{}};
    result = result ? Combine()(*result, *ids) : *ids;
  }
  return Write(*result, width);
}

}  // namespace

void AddPlainBitmapAggregates(verify::PlainAggregates& aggregates) {
  aggregates["bitmap"] = OfIds(RoaringWidth::k32);
  aggregates["bitmap64"] = OfIds(RoaringWidth::k64);
  aggregates["bitmap_or"] = verify::OfValues(Fold<std::bit_or<>>);
  aggregates["bitmap_and"] = verify::OfValues(Fold<std::bit_and<>>);
}

}  // namespace tickset::query
