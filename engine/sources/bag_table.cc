#include <utility>

#include "tickset/aggregation/status_macros.h"
#include "tickset/aggregation/storage/key_index.h"
#include "tickset/engine/sources/sources.h"
#include "tickset/engine/sources/stored_table.h"

namespace tickset {
namespace {

// A queue of live rows for each distinct line, oldest first. Its weight is its length.
struct Queues {
  explicit Queues(const Schema& lines) : table(AddMembers(lines)), index(key_pointers, table) {}

  RecordLayout AddMembers(const Schema& lines) {
    RecordLayout layout = SlotTable::NewLayout();
    oldest = layout.Add<Slot>();
    newest = layout.Add<Slot>();
    for (const Field& field : lines)
      key_pointers.push_back(&keys.emplace_back(field.type, layout, /*is_fixed=*/true));
    return layout;
  }

  Member<Slot> oldest;
  Member<Slot> newest;
  std::deque<StoredColumn> keys;
  std::vector<StoredColumn*> key_pointers;
  SlotTable table;
  KeyIndex index;
};

class BagTable final : public StoredTable {
 public:
  BagTable(const Schema& lines, RecordLayout layout, Member<Slot> next)
      : StoredTable(lines, {}, std::move(layout)), next_(next), queues_(lines) {}

  std::vector<MemoryUse> Memory() const override {
    std::vector<MemoryUse> parts = StoredTable::Memory();
    uint64_t bytes =
        queues_.table.RecordBytes() + queues_.table.TickBytes() + queues_.index.MemoryBytes();
    for (const StoredColumn& key : queues_.keys) bytes += queues_.table.HeapBytes(key.offset());
    parts.push_back({"source row index", bytes});
    return parts;
  }

 private:
  void ForgetRows() override {
    StoredTable::ForgetRows();
    queues_.table.Shut();
  }

  absl::Status Check(const Lines& lines, uint64_t tick_lines) const override {
    TICKSET_RETURN_IF_ERROR(CheckOps(lines, LineOp::kDelete, "a table with no id"));
    return table_.CheckRoomFor(tick_lines);
  }

  // Every line makes a row, and that of a delete dies at once.
  void ApplyLines(const Lines& lines) override {
    Places queues;
    ForEachChunk(lines.cells.size(), [&](RowKeys chunk) {
      ReadLines(lines, chunk);
      AppendRows(chunk.size());
      queues_.index.FindOrAdd(cells_, chunk.size(), queues);
      queues_.table.Touch(queues);
      for (size_t i = 0; i < chunk.size(); ++i) {
        if (lines.ops.empty() || lines.ops[chunk[i]] == LineOp::kPut) {
          Push(queues.records[i], places_.slots[i]);
          continue;
        }
        Kill(places_.records[i]);
        SlotTable::kWeight(queues.records[i]) > 0 ? Pop(queues.records[i])
                                                  : CountUnmatched(chunk[i]);
      }
    });
    queues_.table.Settle({}, [](Places& survivors) { survivors.size = 0; });
    queues_.table.Publish();
    queues_.table.Release([&](const Places& empty) { queues_.index.Erase(empty); });
  }

  void Push(Record queue, Slot row) {
    const bool was_empty = SlotTable::kWeight(queue)++ == 0;
    (was_empty ? queues_.oldest(queue) : next_(table_.records()[queues_.newest(queue)])) = row;
    queues_.newest(queue) = row;
  }

  void Pop(Record queue) {
    --SlotTable::kWeight(queue);
    Slot& oldest = queues_.oldest(queue);
    Evict(std::exchange(oldest, next_(table_.records()[oldest])));
  }

  Member<Slot> next_;  // In a row: the next newer one that equals it.
  Queues queues_;
};

}  // namespace

SourceOrError MakeSource(const Schema& schema, const BagSource&) {
  RecordLayout layout = SlotTable::NewLayout();
  const Member<Slot> next = layout.Add<Slot>();
  return std::make_unique<BagTable>(schema, std::move(layout), next);
}

}  // namespace tickset
