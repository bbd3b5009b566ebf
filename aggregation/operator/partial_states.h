// A group's accumulators and errors as one cell, for another group-by to merge.
//
// A cell is the format's version in one byte, four bytes that identify the query, the group's rows,
// each accumulator's state, its errors, and four bytes of checksum. Users store these, so a change
// to any part needs a new version, and the old one must still be read.
#pragma once

#include <cstdint>
#include <string_view>

#include "tickset/aggregation/operator/groups.h"

namespace tickset {

// Of all that decides what the states mean. It is the same on every machine and in every run.
uint32_t StateFingerprint(const TableShape& source, const GroupBySpec& spec);

// The last four bytes of a cell are this, of those before them.
uint32_t StateChecksum(std::string_view bytes);

// The keys, and then the cells.
Schema StateSchemaOf(const Groups& groups);

// A row for each group, in slot order. It fails if a key is in error.
absl::StatusOr<Batch> SaveStates(const Groups& groups);

// Adds to `rows` those behind the last column of `states`, or else names a cell that is not sound.
// It changes nothing.
absl::StatusOr<int64_t> CheckStates(Groups& groups, const Batch& states, int64_t rows);

// `cell` must have passed that check, and the group must be touched.
void MergeState(Groups& groups, std::string_view cell, Slot slot, Record record);

}  // namespace tickset
