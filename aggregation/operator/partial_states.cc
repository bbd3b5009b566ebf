#include "tickset/aggregation/operator/partial_states.h"

#include <bit>
#include <cstring>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/aggregation/storage/cell_hash.h"

namespace tickset {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

constexpr uint8_t kStateVersion = 1;
constexpr size_t kHeaderBytes = 1 + sizeof(uint32_t);
constexpr size_t kChecksumBytes = sizeof(uint32_t);

void AppendWord(uint32_t word, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof(word));
}

// With no record and kNoSlot, nothing is changed.
StateReader ReadState(Groups& groups, std::string_view cell, Slot slot, Record record) {
  StateReader in(cell.substr(kHeaderBytes, cell.size() - kHeaderBytes - kChecksumBytes));
  for (const Accumulator& accumulator : groups.plan.accumulators) {
    accumulator.merge(accumulator.offset, record, in);
  }
  groups.errors.Merge(slot, groups.plan.lanes.size(), in);
  return in;
}

absl::StatusOr<int64_t> CheckState(Groups& groups, std::string_view cell) {
  if (cell.size() < kHeaderBytes + kChecksumBytes) {
    return absl::InvalidArgumentError("it is null or cut short");
  }
  if (const int version = static_cast<uint8_t>(cell[0]); version != kStateVersion) {
    return absl::InvalidArgumentError(absl::StrCat("its format is version ", version, ", and only ",
                                                   int{kStateVersion}, " is known"));
  }
  const std::string_view sealed = cell.substr(0, cell.size() - kChecksumBytes);
  if (StateChecksum(sealed) != LoadCell<uint32_t>(sealed.data() + sealed.size(), 0)) {
    return absl::InvalidArgumentError("it is damaged: its checksum is wrong");
  }
  if (LoadCell<uint32_t>(&cell[1], 0) != groups.plan.fingerprint) {
    return absl::InvalidArgumentError(
        "it comes from another query: the keys, aggregates, their columns' names and types, and "
        "whether rows can leave the source must all be the same");
  }
  const StateReader in = ReadState(groups, cell, kNoSlot, nullptr);
  if (!in.ok() || !in.done()) return absl::InvalidArgumentError("it is malformed");
  return in.rows();
}

}  // namespace

uint32_t StateChecksum(std::string_view bytes) {
  uint64_t sum = bytes.size();
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof(word), bytes.size() - at));
    sum = Mix(Mix(sum + 1) ^ word);
  }
  return sum >> 32;
}

uint32_t StateFingerprint(const TableShape& source, const GroupBySpec& spec) {
  StateWriter query;
  const auto put_columns = [&](const std::vector<std::string>& names) {
    query.PutUnsigned(names.size());
    for (const std::string& name : names) {
      query.PutBytes(name);
      query.PutBytes(source.schema[*FindColumn(source.schema, name)].type.ToString());
    }
  };
  query.PutUnsigned(source.append_only);
  query.PutUnsigned(std::ranges::count(source.schema, Field::Role::kGuard, &Field::role));
  put_columns(spec.keys);
  for (const AggregateSpec& call : spec.aggregates) {
    query.PutBytes(call.function);
    put_columns(call.columns);
  }
  return StateChecksum(query.bytes());
}

Schema StateSchemaOf(const Groups& groups) {
  Schema fields(groups.shape.schema.begin(), groups.shape.schema.begin() + groups.plan.keys.size());
  fields.push_back({GroupBy::kStateColumn, TypeId::kBinary});
  return fields;
}

absl::StatusOr<Batch> SaveStates(const Groups& groups) {
  const RowSet& rows = groups.table.rows();
  std::vector<ColumnBuffer> cells;
  for (size_t i = 0; i < groups.plan.keys.size(); ++i) {
    CopyCells(*groups.current[i], rows, cells.emplace_back(groups.current[i]->type()));
  }
  ColumnBuffer& out = cells.emplace_back(TypeId::kBinary);
  StateWriter state;
  Places places;
  ForEachChunk(rows, [&](RowKeys slots) {
    groups.table.Locate(slots, places);
    for (size_t i = 0; i < places.size; ++i) {
      state.bytes().assign(1, kStateVersion);
      AppendWord(groups.plan.fingerprint, state.bytes());
      state.PutUnsigned(SlotTable::kWeight(places.records[i]));
      for (const Accumulator& accumulator : groups.plan.accumulators) {
        accumulator.save(accumulator.offset, places.records[i], state);
      }
      groups.errors.Save(places.slots[i], state);
      AppendWord(StateChecksum(state.bytes()), state.bytes());
      out.Append(state.bytes());
    }
  });
  TICKSET_RETURN_IF_ERROR(state.status());
  TICKSET_ASSIGN_OR_RETURN(
      Batch states, Batch::FromBuffers(StateSchemaOf(groups), std::move(cells), rows.size()));
  TICKSET_RETURN_IF_ERROR(CheckForErrors(states));
  return states;
}

absl::StatusOr<int64_t> CheckStates(Groups& groups, const Batch& states, int64_t rows) {
  ColumnBuffer scratch;
  for (RowKey row = 0; row < states.size(); ++row) {
    const ColumnView cell = states.columns().back()->Read({row}, scratch);
    const absl::StatusOr<int64_t> more =
        CheckState(groups, cell.has_value(0) ? *cell.as<std::string_view>() : "");
    if (!more.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the state in row ", row, " cannot be merged: ", more.status().message()));
    }
    rows += *more;
    if (rows > StateReader::kMaxRows) {
      return absl::ResourceExhaustedError("merged states may stand for at most 2^46 rows");
    }
  }
  return rows;
}

void MergeState(Groups& groups, std::string_view cell, Slot slot, Record record) {
  ReadState(groups, cell, slot, record);
}

}  // namespace tickset
