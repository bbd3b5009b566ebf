// A host that owns its rows plays random ticks, and each result is checked against a recompute.
#pragma once

#include "tickset/tests/support/support.h"

namespace tickset::test {

void PlayRandomUpdates(Random& random);
void PlayRandomSignedBatches(Random& random);
// Rows also arrive as the partial states of other group-bys.
void PlayRandomMerges(Random& random);

}  // namespace tickset::test
