#include <sys/mman.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "tickset/engine/io/tick_cutter.h"
#include "tickset/tests/fuzz/targets.h"
#include "tickset/tests/support/support.h"

namespace tickset::test {
namespace {

// The names of the members that follow the first "after".
std::vector<std::string> ColumnsIn(std::string_view events) {
  events.remove_prefix(std::min(events.find("\"after\":{"), events.size()));
  const std::vector<std::string> parts = absl::StrSplit(events.substr(0, events.find('}')), '"');
  std::vector<std::string> names;
  for (size_t i = 3; i + 1 < parts.size(); ++i) {
    if (parts[i + 1].starts_with(':')) names.push_back(absl::StrCat("\"", parts[i], "\""));
  }
  return names;
}

void ReplayAndVerify(const Query& query, io::LogReader& reader) {
  reader.SettleTypes();
  const auto plan = Plan::Make(query, reader.schema(), {.verify = true});
  if (!plan.ok()) return;
  io::TickCutter cutter(reader, {.max_lines = 3});
  using Event = io::TickCutter::Event;
  for (Event event; (event = cutter.Next().value_or(Event::kEnd)) <= Event::kIdle;) {
    if (event == Event::kIdle) continue;
    for (const auto& [chunk, offset, size] : cutter.tick().parts) {
      if (!(*plan)->Stage(chunk->Slice(offset, size)).ok()) return;
    }
    ASSERT_OK((*plan)->Tick());
  }
  ASSERT_OK((*plan)->Verify(/*now=*/true));
}

}  // namespace

void FuzzDebezium(std::string_view input) {
  ViewText view = {.aggregates = {"count()"}};
  for (const std::string& name : ColumnsIn(input)) view.aggregates.push_back("last(" + name + ")");
  const absl::StatusOr<Query> query = Query::Parse({.id = {"id"}, .has_ops = true}, view);
  if (!query.ok()) return;

  const int file = memfd_create("events", 0);
  const absl::Cleanup close_file = [file] { close(file); };
  ASSERT_EQ(write(file, input.data(), input.size()), static_cast<ssize_t>(input.size()));
  std::atomic<bool> stop = false;
  const io::LogOptions options = {{absl::StrCat("/proc/self/fd/", file)}, io::Format::kDebezium};
  if (const auto reader = io::LogReader::Open(options, *query, stop); reader.ok()) {
    ReplayAndVerify(*query, **reader);
  }
}

// The lines are --agg, --with, --by, --where and --having.
void FuzzQuery(std::string_view input) {
  std::vector<std::string> lines = absl::StrSplit(input, '\n');
  lines.resize(5);
  ViewText view = {.where = lines[3], .aggregates = {lines[0]}, .having = lines[4]};
  if (!lines[1].empty()) view.with = {lines[1]};
  if (!lines[2].empty()) view.by = {lines[2]};
  const absl::StatusOr<Query> query = Query::Parse({.has_ops = true}, view);
  if (!query.ok()) return;

  static const Schema schema = {{"b", TypeId::kBool},
                                {"i", TypeId::kInt64},
                                {"n", TypeId::kInt8},
                                {"u", TypeId::kUInt64},
                                {"x", TypeId::kDouble},
                                {"m", DataType::Decimal(38, 6)},
                                {"s", TypeId::kString},
                                {"d", TypeId::kDate},
                                {"t", DataType::Timestamp(TimeUnit::kMilli, "Europe/Paris")}};
  static const Batch batch = [] {
    Random random(1);
    std::vector<Row> rows(16);
    for (Row& row : rows) {
      for (const Field& field : schema) row.push_back(random.Cell(field.type, 40));
    }
    return Rows(schema, rows);
  }();
  const auto plan = Plan::Make(*query, schema, {.verify = true});
  if (!plan.ok()) return;
  for (const Lines& tick :
       {Lines{batch}, Lines{batch.Slice(0, 5), std::vector(5, LineOp::kDelete)}}) {
    ASSERT_OK((*plan)->Stage(tick));
    ASSERT_OK((*plan)->Tick());
  }
  ASSERT_OK((*plan)->Verify(/*now=*/true));
}

}  // namespace tickset::test
