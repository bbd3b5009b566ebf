#include "tickset/rowset/roaring.h"

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

#include "absl/strings/escaping.h"

#include "tickset/tests/rowset/model.h"

namespace tickset::test {
namespace {

constexpr RowKey k2To32 = RowKey{1} << 32;

RowSet Keys(const std::vector<RowKey>& keys) { return RowSet::FromKeys(keys).value(); }

Model Multiples(RowKey step, RowKey first, RowKey end) {
  Model model;
  for (RowKey key = first; key < end; key += step) model.push_back({key, key});
  return model;
}

std::string FromHex(const char* hex) {
  std::string bytes;
  EXPECT_TRUE(absl::HexStringToBytes(hex, &bytes));
  return bytes;
}

TEST(Roaring, ReadsTheFilesOfTheFormatSpecification) {
  const char* data = std::getenv("TICKSET_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "TICKSET_TEST_DATA is not set";
  const auto bytes = [&](const char* name) {
    std::ifstream file(std::string(data) + "/roaring-format/" + name, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const Model narrow = Unite(Unite(Multiples(1000, 0, 100'000), Multiples(3, 300'000, 600'000)),
                             {{700'000, 799'999}});
  EXPECT_TRUE(Holds(FromRoaring(bytes("bitmapwithoutruns.bin")).value(), narrow));
  EXPECT_TRUE(Holds(FromRoaring(bytes("bitmapwithruns.bin")).value(), narrow));
  EXPECT_TRUE(ToRoaring(Build(narrow), RoaringWidth::k32).value() == bytes("bitmapwithruns.bin"));

  const Model wide = Unite(Multiples(2, 0, 65536),
                           {{k2To32, k2To32 + 999'999}, {RowKey{1} << 48, RowKey{1} << 48}});
  EXPECT_TRUE(Holds(FromRoaring(bytes("bitmap64.bin")).value(), wide));
  EXPECT_TRUE(ToRoaring(Build(wide), RoaringWidth::k64).value() == bytes("bitmap64.bin"));

  const Model half = Unite({{0, 0x9000}, {0xA000, 0x10000}, {0x20000, 0x20000}, {0x20005, 0x20005}},
                           Multiples(2, 0x80000, 0x90000));
  EXPECT_TRUE(
      Holds(FromRoaring(bytes("portable_bitmap64.bin")).value(), Unite(half, Shift(half, k2To32))));
}

TEST(Roaring, RoundTripsAndIgnoresHistory) {
  ForEachSeed(150, [](Prng& random) {
    const RowRange kept =
        random() % 2 == 0 ? RowRange{0, 100'000'000} : RowRange{0, k2To32 + 1'000'000};
    const Model model =
        Intersect(RandomModel(random), {kept, {kMaxRowKey - random() % 200'000, kMaxRowKey}});
    const RowSet set = Build(model);
    const RowSet other = Build(RandomModel(random));
    const RoaringWidth width = NarrowestRoaringWidth(set);
    const std::string bytes = ToRoaring(set, width).value();
    ASSERT_TRUE(Holds(FromRoaring(bytes).value(), model));
    ASSERT_TRUE(ToRoaring((set ^ other) ^ other, width).value() == bytes);
    ASSERT_FALSE(FromRoaring(bytes.substr(0, bytes.size() - 1)).ok());
    ASSERT_FALSE(FromRoaring(bytes + '\0').ok());
  });
}

TEST(Roaring, ATieBetweenRunsAndAnArrayHasOneAnswer) {
  const RowSet as_array = Keys({1}) | Keys({2}) | Keys({3});
  EXPECT_EQ(ToRoaring(as_array, RoaringWidth::k32), ToRoaring(Build({{1, 3}}), RoaringWidth::k32));
}

TEST(Roaring, AnEmptiedBlockLeavesNoTrace) {
  const RowSet fresh = Keys({RowKey{1} << 40});
  const RowSet emptied = Keys({7, RowKey{1} << 40}) - Keys({7});
  EXPECT_EQ(emptied, fresh);
  EXPECT_EQ(ToRoaring(emptied, RoaringWidth::k64), ToRoaring(fresh, RoaringWidth::k64));
}

// From the bitmap example in the manual of Alibaba's MaxCompute.
TEST(Roaring, GivesKnownBase64) {
  EXPECT_EQ(ToRoaringBase64(Keys({1, 2}), RoaringWidth::k32).value(),
            "OjAAAAEAAAAAAAEAEAAAAAEAAgA=");
  EXPECT_EQ(ToRoaringBase64(Keys({3}), RoaringWidth::k32).value(), "OjAAAAEAAAAAAAAAEAAAAAMA");
  EXPECT_EQ(FromRoaringBase64("OjAAAAEAAAAAAAEAEAAAAAQABQA=").value(), Keys({4, 5}));
}

TEST(Roaring, RefusesDamage) {
  EXPECT_FALSE(FromRoaring(FromHex("3a30000001000000000001001000000009000500")).ok());
  EXPECT_FALSE(FromRoaring(FromHex("ffffffffffffff7f")).ok());
  EXPECT_FALSE(FromRoaring("").ok());
  EXPECT_FALSE(FromRoaringBase64("not base64!").ok());
  const std::string bucket = FromHex("010000003a3000000100000000000000100000000300");
  EXPECT_TRUE(FromRoaring(FromHex("0100000000000000") + bucket).ok());
  EXPECT_FALSE(FromRoaring(FromHex("0200000000000000") + bucket + bucket).ok());
}

TEST(Roaring, ChangedBytesAreRefusedOrGiveAValidSet) {
  ForEachSeed(400, [](Prng& random) {
    const RowSet set = Build(Intersect(RandomModel(random), {{0, 200'000}}));
    std::string bytes =
        ToRoaring(set, random() % 2 == 0 ? RoaringWidth::k32 : RoaringWidth::k64).value();
    bytes[random() % std::min<size_t>(bytes.size(), 60)] ^= static_cast<char>(1 << random() % 8);
    ASSERT_EQ(FromRoaring(bytes).value_or(RowSet()).Validate(), absl::OkStatus());
  });
}

TEST(Roaring, RefusesWhatDoesNotFit) {
  EXPECT_EQ(ToRoaring(Keys({k2To32 + 6}), RoaringWidth::k32).status().message(),
            "the value 4294967302 does not fit the 32-bit Roaring format");
  EXPECT_TRUE(
      absl::IsOutOfRange(ToRoaring(RowSet::Flat(RowKey{1} << 62), RoaringWidth::k64).status()));
  const std::string top_bit =
      FromHex("0100000000000000000000803a3000000100000000000000100000000300");
  EXPECT_TRUE(absl::IsOutOfRange(FromRoaring(top_bit).status()));
}

TEST(Roaring, TellsTheFormatsApartWhenACountEqualsTheCookie) {
  const RowSet set = Build(Multiples(k2To32, 0, 12346 * k2To32));
  EXPECT_TRUE(FromRoaring(ToRoaring(set, RoaringWidth::k64).value()).value() == set);
}

}  // namespace
}  // namespace tickset::test
