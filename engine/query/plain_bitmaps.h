#pragma once

#include "tickset/engine/verify/plain_aggregates.h"

namespace tickset::query {

// The bitmap aggregates for a Verifier, as plain folds over a group's rows.
void AddPlainBitmapAggregates(verify::PlainAggregates& aggregates);

}  // namespace tickset::query
