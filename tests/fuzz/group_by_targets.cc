#include "tickset/aggregation/bitmaps/bitmap_functions.h"
#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/aggregation/operator/partial_states.h"
#include "tickset/rowset/roaring.h"
#include "tickset/tests/fuzz/targets.h"
#include "tickset/tests/support/random_graph.h"
#include "tickset/tests/support/random_host.h"

namespace tickset::test {
namespace {

constexpr size_t kStateHeaderBytes = 5;
constexpr size_t kChoiceBytes = 8;

// `damage` changes the bytes after the header, and can lengthen them. The checksum is made right.
std::string Damaged(std::string cell, std::string_view damage) {
  cell.resize(std::max(cell.size() - sizeof(uint32_t), kStateHeaderBytes + damage.size()));
  for (size_t i = 0; i < damage.size(); ++i) cell[kStateHeaderBytes + i] ^= damage[i];
  const uint32_t checksum = StateChecksum(cell);
  return cell.append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
}

}  // namespace

void FuzzTicks(std::string_view input) {
  Random random(input);
  random.OneOf<void (*)(Random&)>(
      {PlayRandomUpdates, PlayRandomSignedBatches, PlayRandomMerges, PlayRandomLog})(random);
}

// The first bytes choose an aggregate and a sound state of it, and the rest damage that.
void FuzzState(std::string_view input) {
  if (input.size() < kChoiceBytes) return;
  Random random(input.substr(0, kChoiceBytes));
  GroupBySpec spec = {.mergeable = true};
  AddBitmapFunctions(spec.functions);
  const auto& [name, function] =
      *std::next(spec.functions.begin(), random.Below(spec.functions.size()));
  spec.aggregates = {{"result", name, {"x", "x"}, std::vector(function.parameters, 0.3)}};
  spec.aggregates[0].columns.resize(function.max_columns);
  const bool takes_bitmaps = name.starts_with("bitmap_");
  const TableShape shape = {{{"x", takes_bitmaps ? TypeId::kBitmap : random.Type()}},
                            random.OneIn(2)};
  const auto made = GroupBy::Make(shape, spec);
  if (!made.ok()) return;
  GroupBy& groups = **made;

  std::vector<Row> rows(random.Below(6));
  for (Row& row : rows) {
    row = {takes_bitmaps ? *ToRoaring(RowSet::Flat(random.Below(9)), RoaringWidth::k32)
                         : random.Cell(shape.schema[0].type, 20)};
  }
  const Batch batch = Rows(shape.schema, rows);
  ASSERT_OK(groups.ApplySigned(batch, {}));
  const auto sound = std::get<std::string>(groups.ExportStates()->ToRows()[0][0]);
  const std::string cell = Damaged(sound, input.substr(kChoiceBytes));
  // A list has a cell for each of its rows, however few bytes stand for them.
  if (name == "list" && StateReader(cell.substr(kStateHeaderBytes)).rows() > 1000) return;

  const Row before = Sorted(groups)[0];
  if (!groups.MergeStates(Rows(groups.StateSchema(), {{cell}, {cell}})).ok()) {
    ASSERT_TRUE(Identical(Sorted(groups)[0], before));
    return;
  }
  if (!shape.append_only) groups.ApplySigned({}, batch).IgnoreError();
  ASSERT_TRUE(groups.ExportStates().ok());
  ArrowArray array;
  if (const auto result = Snapshot(groups); result.ok() && ExportBatch(*result, &array).ok()) {
    array.release(&array);
  }
}

}  // namespace tickset::test
