#pragma once

#include <memory>

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "tickset/rowset/row_set.h"

namespace tickset {

enum class Wanted { kDistinct, kOnce, kRepeated };

// Finds the keys of a stream that appear at all, exactly once, or more than once. Keys are held in
// RowSets where they are sparse. A stretch that becomes dense moves to a Bitmap, or to a TwoBitMap
// if repeats matter, so memory follows the distinct keys and is at most about one or two bits for
// each key of their range. One tally serves one thread.
class KeyTally {
 public:
  explicit KeyTally(Wanted wanted);
  ~KeyTally();

  // OutOfRange, with none of them added, if a key is above kMaxRowKey.
  absl::Status Add(absl::Span<const RowKey> keys);
  // The wanted keys. The tally is then empty and can be used again.
  RowSet Finish();

  class Store;

 private:
  std::unique_ptr<Store> store_;
};

}  // namespace tickset
