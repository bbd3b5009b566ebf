#include "tickset/bench/rowset/data_sets.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>

#include "parquet/column_reader.h"
#include "parquet/file_reader.h"

#include "tickset/bench/rowset/keys.h"

namespace tickset::bench {
namespace {

// Runs and gaps have geometric lengths with these means.
DataSet Synthetic(const std::string& name, size_t sets, size_t keys, double run, double gap) {
  return {name, [=] {
            SplitMix random(keys);
            const auto length = [&](double mean) {
              return 1 +
                     static_cast<uint64_t>(std::log1p(-random.Fraction()) / std::log1p(-1 / mean));
            };
            std::vector<std::vector<RowKey>> result(sets);
            for (std::vector<RowKey>& set : result) {
              for (RowKey key = length(gap); set.size() < keys; key += length(gap)) {
                for (uint64_t n = length(run); n > 0 && set.size() < keys; --n)
                  set.push_back(key++);
              }
            }
            return result;
          }};
}

// The file has one column, a list of uint32, and each row is a set.
std::vector<std::vector<RowKey>> ReadLists(const std::string& path) {
  constexpr size_t kBatch = 4096;
  std::vector<std::vector<RowKey>> sets;
  const auto file = parquet::ParquetFileReader::OpenFile(path);
  for (int group = 0; group < file->metadata()->num_row_groups(); ++group) {
    const auto column =
        std::static_pointer_cast<parquet::Int32Reader>(file->RowGroup(group)->Column(0));
    while (column->HasNext()) {
      int16_t definitions[kBatch];
      int16_t repetitions[kBatch];
      int32_t values[kBatch];
      int64_t value_count = 0;
      const int64_t levels =
          column->ReadBatch(kBatch, definitions, repetitions, values, &value_count);
      for (int64_t i = 0, next = 0; i < levels; ++i) {
        if (repetitions[i] == 0) sets.emplace_back();
        if (definitions[i] == column->descr()->max_definition_level())
          sets.back().push_back(static_cast<uint32_t>(values[next++]));
      }
    }
  }
  return sets;
}

}  // namespace

std::vector<DataSet> BulkDataSets() {
  std::vector<DataSet> sets = {
      Synthetic("sparse", 16, 100'000, 1, 100), Synthetic("very-sparse", 16, 100'000, 1, 40'000),
      Synthetic("sparse-64-bit", 16, 20'000, 1, 1e9), Synthetic("dense", 16, 500'000, 2, 2),
      Synthetic("run-heavy", 16, 500'000, 200, 200)};
  const char* data = std::getenv("TICKSET_TEST_DATA");
  if (data == nullptr) {
    std::cerr << "TICKSET_TEST_DATA is not set, so the real data sets are left out.\n";
    return sets;
  }
  const std::filesystem::directory_iterator folder(std::filesystem::path(data) / "real-bitmaps");
  for (const std::filesystem::path& path :
       std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (path.extension() == ".parquet")
      sets.push_back({path.stem(), [=] { return ReadLists(path); }});
  }
  return sets;
}

std::vector<DataSet> TickDataSets() {
  constexpr size_t kKeys = 10'000'000;
  return {Synthetic("sparse", 1, kKeys, 1, 400), Synthetic("dense", 1, kKeys, 2, 2),
          Synthetic("run-heavy", 1, kKeys, 200, 200)};
}

}  // namespace tickset::bench
