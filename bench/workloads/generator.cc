#include "tickset/bench/workloads/generator.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tickset::bench {
namespace {

constexpr uint64_t kLoadPieceRows = 1 << 20;

bool OnlyAdds(Traffic traffic) { return traffic == Traffic::kAppend || traffic == Traffic::kGrow; }

}  // namespace

Generator::Generator(Workload workload, uint64_t seed)
    : workload_(std::move(workload)), cells_(workload_, seed), random_(seed) {
  while (live_.size() < workload_.rows) live_.push_back(NewRow());
  if (workload_.spread != Spread::kUniform) return;
  // Dealt evenly and shuffled, since independent draws would leave some groups with no row.
  for (RowSeed& row : live_) {
    row.group = row.id % workload_.groups;
    std::swap(row.group, live_[Below(row.id + 1)].group);
  }
}

std::vector<std::string> Generator::keys() const {
  std::vector<std::string> names;
  for (size_t i = 1; i <= cells_.key_count(); ++i) names.push_back(schema()[i].name);
  return names;
}

std::vector<size_t> Generator::modified_columns() const {
  if (OnlyAdds(workload_.traffic) || workload_.traffic == Traffic::kWindow) return {};
  const size_t first_value = 1 + cells_.key_count();
  const bool keys = workload_.traffic == Traffic::kModifyKeys;
  std::vector<size_t> columns(keys ? cells_.key_count() : schema().size() - first_value);
  std::iota(columns.begin(), columns.end(), keys ? 1 : first_value);
  return columns;
}

uint64_t Generator::id_limit() const {
  return workload_.rows + workload_.ticks * workload_.tick_changes;
}

std::optional<TickLines> Generator::Next() {
  if (loaded_ < workload_.rows) return NextOfLoad();
  if (tick_ < workload_.ticks) return NextTick();
  return std::nullopt;
}

// The standard distributions differ between libraries, and so would the log.
uint64_t Generator::Below(uint64_t limit) { return (UInt128{random_()} * limit) >> 64; }

uint32_t Generator::PickGroup(uint64_t id) {
  const auto in_turn = [this](uint64_t row) { return row / (workload_.rows / workload_.groups); };
  switch (workload_.spread) {
    case Spread::kSorted:
      return in_turn(id);
    case Spread::kSliding:
      return in_turn(id + Below(workload_.tick_changes));
    case Spread::kZipf: {
      // Log-uniform, so that group k is drawn in proportion to about 1/k.
      const double rank = std::pow(workload_.groups + 1, (random_() >> 11) * 0x1p-53);
      return std::min(static_cast<uint64_t>(rank), workload_.groups) - 1;
    }
    default:
      return Below(workload_.groups);
  }
}

RowSeed Generator::NewRow() {
  const uint64_t id = next_id_++;
  return {id, PickGroup(id), static_cast<uint32_t>(random_())};
}

Change Generator::PickChange(uint64_t line) {
  if (OnlyAdds(workload_.traffic) || live_.empty()) return Change::kAdd;
  if (workload_.traffic == Traffic::kMixed) return static_cast<Change>(Below(3));
  if (workload_.traffic != Traffic::kWindow) return Change::kModify;
  const uint64_t surplus = tick_ % 2;  // An odd number of changes evens out over two ticks.
  return line < (workload_.tick_changes + surplus) / 2 ? Change::kAdd : Change::kRemove;
}

RowSeed Generator::TakeLiveRow() {
  if (workload_.traffic != Traffic::kWindow) std::swap(live_.front(), live_[Below(live_.size())]);
  const RowSeed row = live_.front();
  live_.pop_front();
  return row;
}

void Generator::Modify(RowSeed& row) {
  if (workload_.traffic == Traffic::kModifyKeys) {
    row.group = (row.group + 1 + Below(workload_.groups - 1)) % workload_.groups;
  } else {
    row.draw = static_cast<uint32_t>(random_());
  }
}

TickLines Generator::NextOfLoad() {
  const uint64_t size = std::min(kLoadPieceRows, workload_.rows - loaded_);
  const std::vector<RowSeed> rows(live_.begin() + loaded_, live_.begin() + loaded_ + size);
  loaded_ += size;
  return {0, loaded_ == workload_.rows, std::vector(size, Change::kAdd), cells_.Write(rows)};
}

TickLines Generator::NextTick() {
  TickLines lines{++tick_};
  std::vector<RowSeed> rows;
  for (uint64_t line = 0; line < workload_.tick_changes; ++line) {
    const Change change = lines.changes.emplace_back(PickChange(line));
    rows.push_back(change == Change::kAdd ? NewRow() : TakeLiveRow());
    if (change == Change::kModify) Modify(rows.back());
  }
  // Rows return only now, so that none is picked twice in the tick.
  for (size_t i = 0; i < rows.size() && !OnlyAdds(workload_.traffic); ++i) {
    if (lines.changes[i] != Change::kRemove) live_.push_back(rows[i]);
  }
  lines.cells = cells_.Write(rows);
  return lines;
}

}  // namespace tickset::bench
