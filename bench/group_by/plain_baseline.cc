// What a careful programmer would write first: a hash map from key to slot, running sums in
// doubles, and a sort of the touched slots. It is compiled for each query, and knows no nulls.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>

#include "absl/container/flat_hash_map.h"
#include "benchmark/benchmark.h"

#include "tickset/bench/group_by/system.h"

namespace tickset::bench {
namespace {

// The host's arrays at one moment, for a table of one key and one value.
template <typename Cell, typename StoredKey = Cell>
struct SimpleRows {
  using Key = StoredKey;

  SimpleRows(const Host& host, Moment moment)
      : keys(host.cells<Cell>(1, moment)), values(host.cells<double>(2, moment)) {}
  Cell key(RowKey row) const { return keys[row]; }
  double value(RowKey row) const { return values[row]; }
  static std::tuple<Key> Cells(const Key& key) { return key; }

  const Cell* keys;
  const double* values;
};

struct Weighted {
  double value;
  int64_t quantity;
};

struct BookRows {
  using Key = std::tuple<std::string, uint8_t, double>;

  BookRows(const Host& host, Moment moment)
      : symbols(host.cells<std::string_view>(1, moment)),
        sides(host.cells<uint8_t>(2, moment)),
        prices(host.cells<double>(3, moment)),
        values(host.cells<double>(4, moment)),
        quantities(host.cells<int64_t>(5, moment)) {}
  Key key(RowKey row) const { return {std::string(symbols[row]), sides[row], prices[row]}; }
  Weighted value(RowKey row) const { return {values[row], quantities[row]}; }
  static Key Cells(const Key& key) { return key; }

  const std::string_view* symbols;
  const uint8_t* sides;
  const double* prices;
  const double* values;
  const int64_t* quantities;
};

// A state's Add takes a `sign` of -1 to remove. Its Cells are the aggregates of `count` rows.
struct Sum {
  void Add(double value, int sign) { sum += sign * value; }
  std::array<double, 2> Cells(double count) const { return {count, sum}; }

  double sum = 0;
};

struct Average {
  void Add(double value, int sign) { sum += sign * value; }
  std::array<double, 3> Cells(double count) const { return {count, sum, sum / count}; }

  double sum = 0;
};

struct Deviation {
  void Add(double value, int sign) {
    sum += sign * value;
    squares += sign * value * value;
  }
  std::array<double, 4> Cells(double count) const {
    return {count, sum, sum / count, std::sqrt((squares - sum * sum / count) / (count - 1))};
  }

  double sum = 0;
  double squares = 0;
};

// For a source that never removes.
struct Bounds {
  void Add(double value, int /*sign*/) {
    sum += value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  std::array<double, 4> Cells(double count) const { return {count, sum, min, max}; }

  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
};

// Linear in the size of a group, but for a few hundred values that beats a tree.
struct SortedValues {
  void Add(double value, int sign) {
    auto place = std::ranges::lower_bound(values, value);
    if (sign < 0) place = values.erase(place);
    if (place == values.end() || *place != value) distinct += sign;
    if (sign > 0) values.insert(place, value);
  }
  std::array<double, 4> Cells(double /*count*/) const {
    const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    return {values.front(), values.back(), median, static_cast<double>(distinct)};
  }

  std::vector<double> values;
  int64_t distinct = 0;
};

struct WeightedAverage {
  void Add(Weighted row, int sign) {
    quantity += sign * row.quantity;
    products += sign * row.value * row.quantity;
  }
  std::array<double, 3> Cells(double count) const {
    return {count, static_cast<double>(quantity), products / quantity};
  }

  int64_t quantity = 0;
  double products = 0;
};

template <typename Visitor>
void ForEachRow(const RowSet& rows, Visitor visit) {
  ForEachChunk(rows, [&](RowKeys chunk) { std::ranges::for_each(chunk, visit); });
}

template <typename Rows, typename State>
class PlainBaseline final : public System {
 public:
  PlainBaseline(const Generator& generator, const Host& host, Marking marking)
      : generator_(generator),
        host_(host),
        marks_once_(marking == Marking::kOncePerSlot),
        modifies_keys_(generator.workload().traffic == Traffic::kModifyKeys) {}

  void Tick() override {
    const Rows before(host_, Moment::kPrevious);
    const Rows now(host_, Moment::kCurrent);
    const Update& update = host_.update();
    ForEachRow(update.removed, [&](RowKey row) { Touch(before.key(row)).Add(before, row, -1); });
    ForEachRow(update.modified, [&](RowKey row) {
      Group& old_group = Touch(before.key(row));
      old_group.Add(before, row, -1);
      (modifies_keys_ ? Touch(now.key(row)) : old_group).Add(now, row, 1);
    });
    ForEachRow(update.added, [&](RowKey row) { Touch(now.key(row)).Add(now, row, 1); });
    Publish();
  }

  Batch Result() const override {
    Schema schema(generator_.schema().begin() + 1,
                  generator_.schema().begin() + 1 + generator_.keys().size());
    for (const AggregateSpec& aggregate : generator_.workload().aggregates) {
      schema.push_back({aggregate.name, TypeId::kDouble});
    }
    std::vector<ColumnBuffer> columns;
    for (const Field& field : schema) columns.emplace_back(field.type);
    for (const auto& [key, slot] : slots_) {
      auto column = columns.begin();
      std::apply([&](const auto&... cell) { ((column++)->Append(cell), ...); }, Rows::Cells(key));
      for (const double cell : groups_[slot].Cells()) (column++)->Append(cell);
    }
    return Batch::FromBuffers(schema, std::move(columns), slots_.size()).value();
  }

  uint64_t groups() const override { return slots_.size(); }

 private:
  struct Group {
    void Add(const Rows& rows, RowKey row, int sign) {
      count += sign;
      state.Add(rows.value(row), sign);
    }
    auto Cells() const { return state.Cells(count); }

    int32_t count = 0;
    bool is_marked = false;
    bool is_new = true;
    State state;
  };

  template <typename Key>
  Group& Touch(const Key& key) {
    const auto [entry, is_new] = slots_.try_emplace(key);
    if (is_new) entry->second = NewSlot(entry->first);
    Group& group = groups_[entry->second];
    if (!marks_once_ || !std::exchange(group.is_marked, true)) touched_.push_back(entry->second);
    return group;
  }

  uint32_t NewSlot(const Rows::Key& key) {
    if (free_slots_.empty()) {
      keys_.push_back(key);
      groups_.emplace_back();
      return groups_.size() - 1;
    }
    const uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    keys_[slot] = key;
    return slot;
  }

  // Leaves the changed slots as three sorted lists, and spends nothing on making row sets of them.
  void Publish() {
    std::ranges::sort(touched_);
    touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
    for (auto* slots : {&added_, &modified_, &removed_}) slots->clear();
    for (const uint32_t slot : touched_) {
      Group& group = groups_[slot];
      if (group.count == 0) {
        removed_.push_back(slot);
        free_slots_.push_back(slot);
        slots_.erase(keys_[slot]);
        group = Group();
        continue;
      }
      (std::exchange(group.is_new, false) ? added_ : modified_).push_back(slot);
      group.is_marked = false;
      auto cells = group.Cells();
      benchmark::DoNotOptimize(cells);
    }
    touched_.clear();
  }

  const Generator& generator_;
  const Host& host_;
  bool marks_once_;
  bool modifies_keys_;
  absl::flat_hash_map<typename Rows::Key, uint32_t> slots_;
  std::vector<typename Rows::Key> keys_;
  std::vector<Group> groups_;
  std::vector<uint32_t> free_slots_;
  std::vector<uint32_t> touched_;
  std::vector<uint32_t> added_;
  std::vector<uint32_t> modified_;
  std::vector<uint32_t> removed_;
};

}  // namespace

std::unique_ptr<System> MakePlainBaseline(const Generator& generator, const Host& host,
                                          Marking marking) {
  const auto make = [&]<typename Rows, typename State>(std::type_identity<Rows>, const State&) {
    return std::make_unique<PlainBaseline<Rows, State>>(generator, host, marking);
  };
  constexpr std::type_identity<SimpleRows<int32_t>> kInt32Key;
  constexpr std::type_identity<SimpleRows<int64_t>> kInt64Key;
  constexpr std::type_identity<SimpleRows<std::string_view, std::string>> kStringKey;
  const std::string& name = generator.workload().name;
  if (name == "append-few") return make(kInt32Key, Average());
  if (name == "append-strings") return make(kStringKey, Bounds());
  if (name == "modify-values") return make(kInt64Key, Deviation());
  if (name == "modify-keys" || name == "window" || name == "sparse") return make(kInt64Key, Sum());
  if (name == "extremes") return make(kInt64Key, SortedValues());
  if (name == "book") return make(std::type_identity<BookRows>(), WeightedAverage());
  return nullptr;
}

}  // namespace tickset::bench
