// libFuzzer's entry, for the target that TICKSET_FUZZ_TARGET names. `./run fuzz` starts it.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>

#include "tickset/tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = tickset::test::FuzzTargets().at(std::getenv("TICKSET_FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  if (testing::Test::HasFailure()) std::abort();
  return 0;
}
