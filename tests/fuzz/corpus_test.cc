#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tickset/tests/fuzz/targets.h"

namespace tickset::test {
namespace {

TEST(FuzzCorpus, SeedsAndPastFailuresPass) {
  for (const auto& [name, target] : FuzzTargets()) {
    for (const auto& entry : std::filesystem::directory_iterator(TICKSET_CORPUS_DIR "/" + name)) {
      SCOPED_TRACE(entry.path());
      std::ifstream file(entry.path(), std::ios::binary);
      target(std::string(std::istreambuf_iterator<char>(file), {}));
    }
  }
}

}  // namespace
}  // namespace tickset::test
