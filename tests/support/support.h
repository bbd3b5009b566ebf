// What the group-by and engine tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tickset/aggregation/group_by.h"

namespace tickset {

void PrintTo(const Value& value, std::ostream* out);

namespace test {

#define ASSERT_OK(status) ASSERT_EQ(status, absl::OkStatus())
#define EXPECT_OK(status) EXPECT_EQ(status, absl::OkStatus())

testing::Matcher<absl::Status> Fails(absl::StatusCode code, const std::string& part_of_message);

inline Value Int(Int128 number) { return number; }
Batch Rows(const Schema& schema, const std::vector<Row>& rows);
// Bit for bit, and causes too.
bool Identical(const Value& a, const Value& b);
bool Identical(const Row& a, const Row& b);
// All rows, sorted, with errors as they are.
std::vector<Row> Sorted(const TickingTable& table);

// Makes small cases full of awkward values.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}
  // A fuzzer's bytes make the choices, for as long as they last.
  explicit Random(std::string_view choices)
      : engine_(choices.size()), choices_(choices), is_fuzzed_(true) {}

  uint64_t Bits() { return Take(8); }
  uint64_t Below(uint64_t bound) { return Take(bound <= 256 ? 1 : 2) % bound; }
  bool OneIn(uint64_t odds) { return Below(odds) == 0; }
  template <typename T>
  T OneOf(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

  // One of `sizes`, which ascend. A fuzzer gets only the first few, since it needs many quick runs.
  uint64_t Size(const std::vector<uint64_t>& sizes) {
    return sizes[Below(is_fuzzed_ ? (sizes.size() + 1) / 3 : sizes.size())];
  }

  DataType Type();
  // One of about `variety` values, or now and then a null.
  Value Cell(const DataType& type, uint64_t variety);
  // Most of the functions that fit the columns `x` and `y` of `shape`, in a random order.
  std::vector<AggregateSpec> Aggregates(const TableShape& shape);

 private:
  uint64_t Take(size_t bytes);

  std::mt19937_64 engine_;
  std::string_view choices_;
  bool is_fuzzed_ = false;
};

// Runs `play` for `count` seeds, or TICKSET_TEST_ROUNDS times as many, up to the first failure.
void ForEachSeed(int count, const std::function<void(Random&)>& play);

// Keeps a copy of a table, to check that each update tells exactly how the table changed.
class Follower {
 public:
  // Unless `is_minimal`, a row may be reported modified with no cell changed.
  explicit Follower(const TickingTable& table, bool is_minimal = true);
  void CheckTick();

 private:
  std::map<RowKey, Row> Read(const RowSet& rows, Moment moment) const;

  const TickingTable& table_;
  bool is_minimal_;
  RowSet rows_;
  std::map<RowKey, Row> cells_;
};

}  // namespace test
}  // namespace tickset
