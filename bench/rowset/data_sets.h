#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tickset/rowset/row_key.h"

namespace tickset::bench {

// Some sets, each as ascending keys. They are made only when a benchmark needs them.
struct DataSet {
  std::string name;
  std::function<std::vector<std::vector<RowKey>>()> make;
};

// Synthetic sets, and the real ones under $TICKSET_TEST_DATA/real-bitmaps if that is set.
std::vector<DataSet> BulkDataSets();

// Each is one set of 10M keys.
std::vector<DataSet> TickDataSets();

}  // namespace tickset::bench
