// Batches, sort keys and the Arrow C data interface.
#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/aggregation/column/sort_key.h"
#include "tickset/engine/verify/value_order.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

// A struct array of one column, over buffers that the test owns.
struct HandMade {
  HandMade(const char* format, int64_t length, std::vector<const void*> column_buffers)
      : buffers(std::move(column_buffers)),
        field{.format = format, .name = "x"},
        column{.length = length,
               .null_count = -1,
               .n_buffers = static_cast<int64_t>(buffers.size()),
               .buffers = buffers.data()} {}

  absl::StatusOr<Batch> Import(int64_t offset = 0) {
    const ArrowSchema schema{
        .format = "+s", .n_children = 1, .children = &field_pointer, .release = [](ArrowSchema*) {
        }};
    ArrowArray array{.length = column.length - offset,
                     .offset = offset,
                     .n_children = 1,
                     .children = &column_pointer,
                     .release = [](ArrowArray* self) { ++*static_cast<int*>(self->private_data); },
                     .private_data = &releases};
    return ImportBatch(schema, &array);
  }

  std::vector<const void*> buffers;
  ArrowSchema field;
  ArrowArray column;
  ArrowSchema* field_pointer = &field;
  ArrowArray* column_pointer = &column;
  int releases = 0;
};

TEST(ArrowImport, AddsTheOffsetsOfTheStructAndTheColumn) {
  const int32_t values[] = {1, 2, 3, 4, 5};
  const uint8_t validity = 0b10111;
  HandMade array("i", 4, {&validity, values});
  array.column.offset = 1;
  {
    const Batch slice = array.Import(1)->Slice(1, 9);
    EXPECT_THAT(slice.ToRows(), ElementsAre(Row{Null{}}, Row{Int(5)}));
    EXPECT_EQ(array.releases, 0);
  }
  EXPECT_EQ(array.releases, 1);
}

TEST(ArrowImport, ReadsEachBatchByItsOwnDictionary) {
  const int64_t offsets[] = {0, 1, 2};
  const int8_t indices[] = {1, 0, 2};
  HandMade array("c", 2, {nullptr, indices});
  for (const char* letters : {"ab", "ba"}) {
    HandMade entries("U", 2, {nullptr, offsets, letters});
    array.field.dictionary = &entries.field;
    array.column.dictionary = &entries.column;
    array.column.length = 2;
    EXPECT_THAT(array.Import()->ToRows(),
                ElementsAre(Row{std::string(1, letters[1])}, Row{std::string(1, letters[0])}));
    array.column.length = 3;
    EXPECT_THAT(array.Import().status(), Fails(StatusCode::kInvalidArgument, "out of range"));
  }
}

TEST(ArrowImport, ReadsStringViews) {
  const std::string text = "..a string that is not inline";
  const int64_t size = text.size();
  int32_t views[] = {1, 'a', 0, 0, 13, 0, 0, 2};
  HandMade array("vu", 2, {nullptr, views, text.data(), &size});
  EXPECT_THAT(array.Import()->ToRows(), ElementsAre(Row{"a"}, Row{"a string that"}));
  views[7] = 20;
  EXPECT_THAT(array.Import().status(), Fails(StatusCode::kInvalidArgument, "out of range"));
}

TEST(ArrowImport, RefusesWhatItCannotReadAndStillReleasesIt) {
  const int32_t offsets[] = {0, 2, 1};
  HandMade backwards("u", 2, {nullptr, offsets, "ab"});
  EXPECT_THAT(backwards.Import().status(), Fails(StatusCode::kInvalidArgument, "column 'x'"));
  EXPECT_EQ(backwards.releases, 1);
  EXPECT_THAT(HandMade("l", 2, {nullptr}).Import().status(),
              Fails(StatusCode::kInvalidArgument, "missing"));
  EXPECT_THAT(HandMade("e", 0, {}).Import().status(),
              Fails(StatusCode::kUnimplemented, "type 'e'"));
}

TEST(ArrowBridge, RoundTripsEveryType) {
  ForEachSeed(60, [](Random& random) {
    const DataType type = random.OneIn(10) ? TypeId::kBitmap : random.Type();
    const Schema schema = {{"cell", type}, {"list", DataType::List(type)}};
    std::vector<Row> rows(random.OneOf<size_t>({0, 3, 700}));
    for (Row& row : rows) {
      Row list(random.Below(3));
      for (Value& element : list) element = verify::Canonical(random.Cell(type, 50));
      row = {random.Cell(type, 50), random.OneIn(5) ? Value() : list};
    }
    ArrowSchema exported_schema;
    ArrowArray exported;
    ExportSchema(schema, &exported_schema);
    ASSERT_OK(ExportBatch(Rows(schema, rows), &exported));
    const Batch batch = ImportBatch(exported_schema, &exported).value();
    exported_schema.release(&exported_schema);
    ASSERT_OK(CheckColumns(schema, batch.columns()));
    EXPECT_TRUE(std::ranges::equal(batch.ToRows(), rows,
                                   [](const Row& a, const Row& b) { return Identical(a, b); }));
  });
}

TEST(ArrowExport, RefusesACellInError) {
  const Schema schema = {{"sym", TypeId::kString, Field::Role::kKey}, {"total"}};
  const Batch batch = Rows(schema, {{"a", Int(1)}, {"b\n", CellError{"too big"}}});
  ArrowArray array;
  EXPECT_THAT(ExportBatch(batch, &array),
              Fails(StatusCode::kFailedPrecondition, "'total' for sym='b\\n': too big"));
  EXPECT_FALSE(CheckForErrors(batch).ok());
}

TEST(SortKeys, SortAsTheValuesDo) {
  ForEachSeed(300, [](Random& random) {
    const DataType type = random.Type();
    const Value values[] = {random.Cell(type, 40), random.Cell(type, 40)};
    ColumnBuffer cells(type);
    std::string keys[2];
    for (const int i : {0, 1}) {
      ASSERT_OK(AppendValue(type, values[i], cells));
      AppendSortKey(type, cells.view(), i, keys[i]);
    }
    EXPECT_EQ(keys[0] < keys[1], verify::ValueLess()(values[0], values[1]));
  });
}

TEST(ColumnBuffer, PutsACellOfTheWrongTypeInError) {
  ColumnBuffer cells(TypeId::kBool);
  cells.Append(1);
  cells.Append("yes");
  cells.Append(true);
  EXPECT_THAT(absl::Span(cells.view().states, 3),
              ElementsAre(CellState::kError, CellState::kError, CellState::kValue));
}

TEST(Batch, RefusesCellsThatDoNotFit) {
  const auto make = [](const DataType& type, const Row& row) {
    return Batch::FromRows({{"x", type}}, {row}).status();
  };
  EXPECT_THAT(make(TypeId::kInt8, {Int(128)}),
              Fails(StatusCode::kInvalidArgument, "TINYINT cannot hold 128"));
  EXPECT_THAT(make(DataType::Decimal(3, 2), {Int(-1000)}),
              Fails(StatusCode::kInvalidArgument, "DECIMAL(3,2) cannot hold -10.00"));
  EXPECT_THAT(make(TypeId::kDate, {"x"}),
              Fails(StatusCode::kInvalidArgument, "DATE cannot hold 'x'"));
  EXPECT_THAT(make(TypeId::kDate, {}),
              Fails(StatusCode::kInvalidArgument, "0 cells for 1 columns"));
}

TEST(CallbackColumn, PutsAllInErrorIfACellIsMissing) {
  const CallbackColumn column(TypeId::kBool, [](RowKeys, ColumnBuffer& out) { out.Append(true); });
  ColumnBuffer scratch;
  EXPECT_THAT(absl::Span(column.Read({3, 4}, scratch).states, 2),
              ElementsAre(CellState::kError, CellState::kError));
}

}  // namespace
}  // namespace tickset::test
