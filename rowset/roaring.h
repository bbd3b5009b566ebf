#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "tickset/rowset/row_set.h"

// The portable Roaring formats, in the optional target tickset::roaring. Every call is thread-safe,
// and linear in the storage of the set and its bytes.
namespace tickset {

enum class RoaringWidth { k32, k64 };

// The format spells out every block of 2^16 keys, even in one long range. Writing is refused past
// this many completely full blocks, which is 2^38 keys.
inline constexpr uint64_t kMaxRoaringFullBlocks = uint64_t{1} << 22;

// The 32-bit format if it can hold the set.
RoaringWidth NarrowestRoaringWidth(const RowSet& set);

// Equal sets give equal, run-optimised bytes. OutOfRange if a key does not fit `width`, or past
// kMaxRoaringFullBlocks.
absl::StatusOr<std::string> ToRoaring(const RowSet& set, RoaringWidth width);
absl::StatusOr<std::string> ToRoaringBase64(const RowSet& set, RoaringWidth width);

// With no `width`, either format is taken. InvalidArgument unless the input is exactly one valid
// bitmap, and OutOfRange if it has a value above kMaxRowKey.
absl::StatusOr<RowSet> FromRoaring(std::string_view bytes,
                                   std::optional<RoaringWidth> width = std::nullopt);
absl::StatusOr<RowSet> FromRoaringBase64(std::string_view text,
                                         std::optional<RoaringWidth> width = std::nullopt);

}  // namespace tickset
