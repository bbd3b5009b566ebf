#include "tickset/tests/support/random_host.h"

namespace tickset::test {
namespace {

TEST(GroupByProperty, FollowsAddsRemovesModifiesAndShifts) { ForEachSeed(200, PlayRandomUpdates); }
TEST(GroupByProperty, FollowsSignedBatches) { ForEachSeed(60, PlayRandomSignedBatches); }
TEST(GroupByProperty, MergesStatesAsIfItHadTheirRows) { ForEachSeed(100, PlayRandomMerges); }

}  // namespace
}  // namespace tickset::test
