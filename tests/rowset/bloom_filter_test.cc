#include "tickset/rowset/bloom_filter.h"

#include <cmath>
#include <string>

#include "gtest/gtest.h"

namespace tickset {
namespace {

TEST(BloomFilter, MeetsItsRateWithNoFalseNegatives) {
  constexpr int kCount = 50'000;
  for (const double rate : {0.9, 0.5, 0.1, 0.01, 0.001, 0.0001}) {
    SCOPED_TRACE(rate);
    BloomFilter filter = BloomFilter::Make(kCount, rate).value();
    for (int i = 0; i < kCount; ++i) filter.Insert("member" + std::to_string(i));
    for (int i = 0; i < kCount; ++i) ASSERT_TRUE(filter.MayContain("member" + std::to_string(i)));

    const int trials = static_cast<int>(600 / rate);
    int wrong = 0;
    for (int i = 0; i < trials; ++i) wrong += filter.MayContain(std::to_string(i));
    EXPECT_LT(wrong, 1.2 * rate * trials);
    EXPECT_GT(wrong, rate * trials / 1.2);
  }
}

TEST(BloomFilter, StaysNearTheIdealSize) {
  for (const double rate : {0.1, 1e-3, 1e-6, 1e-9, BloomFilter::kMinRate}) {
    const double ideal_bytes = 1e5 * -std::log2(rate) / std::log(2) / 8;
    EXPECT_LT(BloomFilter::Make(100'000, rate)->MemoryBytes(), 1.26 * ideal_bytes) << rate;
  }
}

TEST(BloomFilter, InsertSaysWhetherAStringIsNew) {
  BloomFilter filter = BloomFilter::Make(0, 0.01).value();
  EXPECT_TRUE(filter.Insert(""));
  EXPECT_FALSE(filter.Insert(""));
  EXPECT_TRUE(filter.Insert("007"));
  EXPECT_FALSE(filter.MayContain("7"));
}

TEST(BloomFilter, TheHashIsThePublishedXxh3) {
  EXPECT_EQ(BloomFilter::Hash("").block, 0x99AA06D3014798D8U);
  EXPECT_EQ(BloomFilter::Hash("").bits, 0x6001C324468D497FU);
}

TEST(BloomFilter, RefusesImpossibleSizes) {
  for (const double rate : {0.0, 1.0, -0.1, std::nan("")}) {
    EXPECT_TRUE(absl::IsInvalidArgument(BloomFilter::Make(10, rate).status()));
  }
  EXPECT_TRUE(absl::IsOutOfRange(BloomFilter::Make(~uint64_t{0}, 0.01).status()));
}

TEST(GrowingBloomFilter, KeepsItsRateAsItGrows) {
  constexpr int kCount = 1'000'000;
  GrowingBloomFilter filter = GrowingBloomFilter::Make(0.01).value();
  int fresh = 0;
  for (int i = 0; i < kCount; ++i) fresh += filter.Insert(std::to_string(i)).value();
  EXPECT_GT(fresh, 0.99 * kCount);
  for (int i = 0; i < kCount; i += 10) ASSERT_FALSE(filter.Insert(std::to_string(i)).value());
}

}  // namespace
}  // namespace tickset
