#include "tickset/tests/support/random_graph.h"

namespace tickset::test {
namespace {

TEST(GraphProperty, GivesTheSameBitsHoweverALogIsCut) { ForEachSeed(120, PlayRandomLog); }

}  // namespace
}  // namespace tickset::test
