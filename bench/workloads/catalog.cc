#include "tickset/bench/workloads/catalog.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tickset::bench {
namespace {

constexpr int kMaxScale = 100;
constexpr uint64_t kMaxLines = uint64_t{1} << 32;  // Groups are numbered in 32 bits.

AggregateSpec Call(const std::string& function) {
  if (function == "count") return {function, function, {}};
  if (function == "count_if") return {function, function, {"flag"}};
  if (function.starts_with("bitmap")) return {function, function, {"quantity"}};
  if (function.ends_with("quantile")) return {function, function, {"value"}, {0.9}};
  if (function == "wsum" || function == "wavg" || function.starts_with("arg_")) {
    return {function, function, {"value", "quantity"}};
  }
  return {function, function, {"value"}};
}

std::vector<AggregateSpec> Calls(std::initializer_list<const char*> functions) {
  std::vector<AggregateSpec> calls;
  for (const char* function : functions) calls.push_back(Call(function));
  return calls;
}

// Small ticks come in large numbers, so that a peer on the JVM is warm before the timed ones.
std::vector<Workload> Standard() {
  // clang-format off
  return {
      {.name = "append-few", .rows = 100'000, .groups = 1'000, .key = KeyShape::kDense32,
       .aggregates = Calls({"count", "sum", "avg"}),
       .traffic = Traffic::kAppend, .tick_changes = 100'000, .ticks = 200, .warmup_ticks = 100},
      {.name = "append-strings", .rows = 100'000, .groups = 100'000, .key = KeyShape::kText,
       .spread = Spread::kZipf, .aggregates = Calls({"count", "sum", "min", "max"}),
       .traffic = Traffic::kAppend, .tick_changes = 100'000, .ticks = 150, .warmup_ticks = 50},
      {.name = "modify-values", .rows = 10'000'000, .groups = 100'000,
       .aggregates = Calls({"count", "sum", "avg", "std"}),
       .traffic = Traffic::kModifyValues, .tick_changes = 10'000, .ticks = 600, .warmup_ticks = 300},
      {.name = "modify-keys", .rows = 10'000'000, .groups = 100'000,
       .aggregates = Calls({"count", "sum"}),
       .traffic = Traffic::kModifyKeys, .tick_changes = 10'000, .ticks = 600, .warmup_ticks = 300},
      {.name = "window", .rows = 5'000'000, .groups = 1'000'000, .key = KeyShape::kDense64,
       .spread = Spread::kSliding, .aggregates = Calls({"count", "sum"}),
       .traffic = Traffic::kWindow, .tick_changes = 20'000, .ticks = 1'000, .warmup_ticks = 500},
      {.name = "extremes", .rows = 2'000'000, .groups = 10'000,
       .aggregates = Calls({"min", "max", "median", "count_distinct"}),
       .traffic = Traffic::kMixed, .tick_changes = 10'000, .ticks = 300, .warmup_ticks = 150},
      {.name = "sparse", .rows = 20'000'000, .groups = 10'000'000,
       .aggregates = Calls({"count", "sum"}),
       .traffic = Traffic::kModifyValues, .tick_changes = 100, .ticks = 25'000,
       .warmup_ticks = 15'000},
      {.name = "book", .rows = 1'000'000, .groups = 200'000, .key = KeyShape::kBook,
       .aggregates = {Call("count"), {"sum", "sum", {"quantity"}}, Call("wavg")},
       .traffic = Traffic::kMixed, .tick_changes = 1'000, .ticks = 5'000, .warmup_ticks = 3'000},
  };
  // clang-format on
}

Workload CountAndSum(std::string name, uint64_t rows, uint64_t groups) {
  return {.name = std::move(name),
          .rows = rows,
          .groups = groups,
          .aggregates = Calls({"count", "sum"})};
}

Workload WithTicks(Workload workload, Traffic traffic, uint64_t changes, uint64_t ticks) {
  workload.traffic = traffic;
  workload.tick_changes = changes;
  workload.ticks = ticks;
  workload.warmup_ticks = ticks / 4;
  return workload;
}

std::vector<Workload> Loads() {
  return {CountAndSum("load-1k", 10'000'000, 1'000), CountAndSum("load-100k", 10'000'000, 100'000),
          CountAndSum("load-10m", 10'000'000, 10'000'000)};
}

std::vector<Workload> SmallTicks() {
  std::vector<Workload> workloads;
  for (const auto& [name, groups] : {std::pair{"tick-1k", 1'000}, {"tick-10m", 10'000'000}}) {
    workloads.push_back(
        WithTicks(CountAndSum(name, 2 * groups, groups), Traffic::kModifyValues, 100, 10'000));
  }
  workloads.back().neighbour = workloads.front().name;
  return workloads;
}

std::vector<Workload> LargeTicks() {
  std::vector<Workload> workloads;
  for (Workload workload : Standard()) {
    if (workload.rows < 2'000'000 && workload.traffic != Traffic::kAppend) continue;
    workload.name += "-1m";
    const Traffic traffic = workload.traffic;
    workloads.push_back(WithTicks(std::move(workload), traffic, 1'000'000, 8));
  }
  return workloads;
}

Workload Growth() {
  Workload growth = WithTicks(CountAndSum("growth", 1'000, 1'000), Traffic::kGrow, 1'000, 9'999);
  growth.spread = Spread::kSorted;
  growth.warmup_ticks = 0;
  return growth;
}

std::vector<Workload> Functions() {
  std::vector<Workload> workloads;
  std::vector<std::string> functions = {"bitmap", "bitmap64"};
  for (const auto& [function, definition] : BuiltinFunctions()) functions.push_back(function);
  for (const std::string& function : functions) {
    for (const auto& [size, groups] : {std::pair{"small", 100'000}, {"large", 10}}) {
      const Workload table = {.name = absl::StrCat(function, "-", size),
                              .rows = 1'000'000,
                              .groups = static_cast<uint64_t>(groups),
                              .aggregates = {Call(function)}};
      // Reading one of these cells costs the size of its group.
      const bool makes_lists = function == "list" || function == "distinct";
      workloads.push_back(WithTicks(table, Traffic::kMixed, 1'000, makes_lists ? 20 : 200));
    }
  }
  return workloads;
}

std::vector<Workload> Shapes() {
  std::vector<Workload> workloads;
  for (const auto& [prefix, traffic] :
       {std::pair{"mixed-", Traffic::kMixed}, {"added-", Traffic::kAppend}}) {
    const auto add = [&](const char* name, const char* neighbour) -> Workload& {
      Workload workload = CountAndSum(absl::StrCat(prefix, name), 1'000'000, 100'000);
      workload.aggregates = Calls({"count", "sum", "std"});
      if (neighbour != nullptr) workload.neighbour = absl::StrCat(prefix, neighbour);
      return workloads.emplace_back(WithTicks(std::move(workload), traffic, 10'000, 120));
    };
    add("ordinary", nullptr);
    Workload& sorted = add("sorted-keys", "ordinary");
    sorted.key = KeyShape::kDense64;
    sorted.spread = Spread::kSorted;
    add("one-group", "ordinary").groups = 1;
    add("high-bits", "ordinary").key = KeyShape::kHighBits;
    add("null-keys", "ordinary").key = KeyShape::kMostlyNull;
    add("null-values", "ordinary").value = ValueShape::kMostlyNull;
    add("wide-values", "ordinary").value = ValueShape::kWideRange;
    add("text", nullptr).key = KeyShape::kText;
    add("long-text", "text").key = KeyShape::kLongText;
    add("common-prefix", "long-text").key = KeyShape::kCommonPrefix;
  }
  return workloads;
}

}  // namespace

std::vector<Suite> Suites() {
  return {
      {"standard", "the eight standard workloads", Standard()},
      {"load", "an initial load of 10M rows", Loads()},
      {"small-ticks", "100 changes over 1k and over 10M groups", SmallTicks()},
      {"large-ticks", "standard workloads in ticks of 1M changes", LargeTicks()},
      {"growth", "1,000 new groups a tick, up to 10M", {Growth()}},
      {"functions", "each aggregate, on groups of 10 and of 100k rows", Functions()},
      {"shapes", "odd keys and values, beside ordinary ones", Shapes()},
  };
}

std::string StandardNames() {
  return absl::StrJoin(Standard(), ", ",
                       [](std::string* out, const Workload& w) { *out += w.name; });
}

absl::StatusOr<Workload> FindWorkload(std::string_view name) {
  for (const Suite& suite : Suites()) {
    const auto found = std::ranges::find(suite.workloads, name, &Workload::name);
    if (found != suite.workloads.end()) return *found;
  }
  return absl::NotFoundError(
      absl::StrCat("there is no workload '", name, "'; the standard ones are ", StandardNames()));
}

absl::StatusOr<Workload> Resize(Workload workload, const Sizing& sizing) {
  if (std::isnan(sizing.scale) || sizing.scale <= 0 || sizing.scale > kMaxScale) {
    return absl::InvalidArgumentError(
        absl::StrCat("the scale must be above 0 and at most ", kMaxScale, ", not ", sizing.scale));
  }
  const auto scaled = [](uint64_t count, double scale, uint64_t least) {
    return std::max<uint64_t>(std::llround(count * scale), std::min(count, least));
  };
  double table_scale = sizing.scale;
  if (sizing.max_rows) {
    table_scale = std::min(table_scale, static_cast<double>(*sizing.max_rows) / workload.rows);
  }
  workload.rows = scaled(workload.rows, table_scale, 10);
  workload.groups = scaled(workload.groups, table_scale, 2);
  workload.tick_changes = scaled(workload.tick_changes, sizing.scale, 2);
  workload.ticks = workload.tick_changes == 0 ? 0 : sizing.ticks.value_or(workload.ticks);
  if (sizing.ticks) workload.warmup_ticks = std::min(workload.warmup_ticks, workload.ticks / 2);
  if (UInt128{workload.ticks} * workload.tick_changes + workload.rows > kMaxLines) {
    return absl::InvalidArgumentError(absl::StrCat("the log would pass ", kMaxLines, " lines"));
  }
  return workload;
}

}  // namespace tickset::bench
