// One maker for each SourceKind.
#pragma once

#include <memory>

#include "tickset/engine/source_table.h"

namespace tickset {

using SourceOrError = absl::StatusOr<std::unique_ptr<SourceTable>>;

SourceOrError MakeSource(const Schema& schema, const AppendSource& kind);
SourceOrError MakeSource(const Schema& schema, const KeyedSource& kind);
SourceOrError MakeSource(const Schema& schema, const BagSource& kind);
SourceOrError MakeSource(const Schema& schema, const LastRowsSource& kind);
SourceOrError MakeSource(const Schema& schema, const LastSpanSource& kind);

}  // namespace tickset
