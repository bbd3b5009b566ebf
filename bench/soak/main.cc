// `./run bench soak [MILLIONS]`: whether time and memory stay flat under churn, come back after a
// peak, and are the same for keys of any stride.
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "tickset/engine/graph.h"
#include "tickset/engine/verify/recompute.h"

namespace tickset::bench {
namespace {

constexpr uint64_t kTickRows = 5'000;

void Must(const absl::Status& status) {
  if (status.ok()) return;
  absl::FPrintF(stderr, "%s\n", status.ToString());
  std::exit(1);
}

double ResidentMegabytes() {
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages * getpagesize()) / 1e6;
}

// A keyed table and a group-by, in which the cells of a row follow from its number.
class Rig {
 public:
  using AppendKey = std::function<void(uint64_t row, ColumnBuffer& out)>;

  Rig(TypeId key_type, AppendKey append_key, uint64_t id_stride = 1)
      : schema_{{"id"}, {"key", key_type}, {"value", TypeId::kDouble}},
        append_key_(std::move(append_key)),
        id_stride_(id_stride),
        source_(graph_.AddSource(schema_, KeyedSource{{"id"}}).value()),
        groups_(graph_.AddGroupBy(*source_, spec_).value()) {}

  void Stage(uint64_t first, uint64_t end, LineOp op) {
    Must(source_->Stage({RowsOf(first, end), std::vector(end - first, op)}));
  }

  // Returns the seconds that it took.
  double Tick() {
    const auto start = std::chrono::steady_clock::now();
    Must(graph_.Tick());
    graph_.ReleaseTick();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  double Play(uint64_t first, uint64_t end, LineOp op) {
    double seconds = 0;
    for (; first < end; first += kTickRows) {
      Stage(first, std::min(first + kTickRows, end), op);
      seconds += Tick();
    }
    return seconds;
  }

  void CheckHolds(uint64_t first, uint64_t end) const {
    const auto expected = verify::Recompute({schema_}, spec_, RowsOf(first, end).ToRows());
    Must(verify::Compare(groups_->schema(), 1, expected.value(),
                         verify::ReadRows(*groups_, groups_->rows())));
  }

 private:
  Batch RowsOf(uint64_t first, uint64_t end) const {
    std::vector<ColumnBuffer> columns;
    for (const Field& field : schema_) columns.emplace_back(field.type);
    for (uint64_t row = first; row < end; ++row) {
      columns[0].Append(row * id_stride_);
      append_key_(row, columns[1]);
      columns[2].Append(static_cast<double>(row * 0x9E3779B97F4A7C15 >> 40) / 100);
    }
    return Batch::FromBuffers(schema_, std::move(columns), end - first).value();
  }

  const Schema schema_;
  const GroupBySpec spec_ = {{"key"}, {{"rows", "count"}, {"total", "sum", {"value"}}}};
  AppendKey append_key_;
  uint64_t id_stride_;
  Graph graph_;
  SourceTable* source_;
  GroupBy* groups_;
};

// One key in four is too long to lie in its record.
Rig::AppendKey TextKeys(uint64_t rows_a_key) {
  return [rows_a_key](uint64_t row, ColumnBuffer& out) {
    const uint64_t key = row / rows_a_key;
    out.Append(absl::StrCat(key % 4 == 0 ? "a key that is kept on the heap: " : "key ", key));
  };
}

void Churn(uint64_t changes) {
  constexpr uint64_t kLiveRows = 1'000'000;
  constexpr int kReports = 10;
  Rig rig(TypeId::kString, TextKeys(5));
  rig.Play(0, kLiveRows, LineOp::kPut);
  uint64_t oldest = 0;
  for (int report = 1; report <= kReports; ++report) {
    std::vector<double> seconds;
    for (; 2 * oldest < changes / kReports * report; oldest += kTickRows) {
      rig.Stage(oldest + kLiveRows, oldest + kLiveRows + kTickRows, LineOp::kPut);
      rig.Stage(oldest, oldest + kTickRows, LineOp::kDelete);
      seconds.push_back(rig.Tick());
    }
    std::ranges::sort(seconds);
    absl::PrintF("%5d M changes: tick p50 %.0f us, p99 %.0f us, %.1f MB resident\n",
                 2 * oldest / 1'000'000, seconds[seconds.size() / 2] * 1e6,
                 seconds[seconds.size() * 99 / 100] * 1e6, ResidentMegabytes());
    std::fflush(stdout);
  }
  rig.CheckHolds(oldest, oldest + kLiveRows);
  absl::PrintF("The result equals a recompute.\n");
}

void Shrink() {
  constexpr uint64_t kGroups = 10'000'000;
  constexpr uint64_t kKeptEvery = kGroups / 1'000;
  const double start = ResidentMegabytes();
  Rig rig(TypeId::kInt64, [](uint64_t row, ColumnBuffer& out) { out.Append(row * 1'000'003); });
  rig.Play(0, kGroups, LineOp::kPut);
  const double peak = ResidentMegabytes();
  // The survivors are spread evenly, which pins as many pages as they can.
  for (uint64_t kept = 0; kept < kGroups; kept += kKeptEvery) {
    rig.Play(kept + 1, kept + kKeptEvery, LineOp::kDelete);
  }
  absl::PrintF("10M groups take %.0f MB, and the last 1,000 of them %.0f MB\n", peak - start,
               ResidentMegabytes() - start);
}

void Strides() {
  // The last undoes the multiplication in the hash.
  for (const uint64_t stride : {1UL, 1UL << 16, 1UL << 32, 1UL << 43, 0xF1DE83E19937733DUL}) {
    constexpr uint64_t kRows = 2'000'000;
    Rig rig(
        TypeId::kInt64, [=](uint64_t row, ColumnBuffer& out) { out.Append(row * stride); }, stride);
    const double seconds = rig.Play(0, kRows, LineOp::kPut) + rig.Play(0, kRows, LineOp::kDelete);
    absl::PrintF("ids and keys %#x apart: %.0f ns a change\n", stride, seconds / kRows / 2 * 1e9);
  }
}

}  // namespace
}  // namespace tickset::bench

int main(int argc, char** argv) {
  tickset::bench::Shrink();
  tickset::bench::Strides();
  tickset::bench::Churn(std::max(1UL, argc > 1 ? std::stoul(argv[1]) : 100) * 1'000'000);
}
