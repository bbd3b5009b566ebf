#pragma once

#include <array>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "tickset/engine/io/log_options.h"
#include "tickset/engine/source_table.h"

namespace tickset::io {

// What the words in an op column mean. Immutable.
class OpNames {
 public:
  // Without an id an update cannot say which row it replaces, so most of its names are refused.
  static absl::StatusOr<OpNames> Make(absl::Span<const OpName> extra, bool has_id);

  std::optional<LineOp> Find(std::string_view word) const {
    if (word.size() == 1) return by_letter_[static_cast<uint8_t>(word.front())];
    return FindWord(word);
  }
  // Why Find gave nothing.
  std::string Explain(std::string_view word) const;

 private:
  std::optional<LineOp> FindWord(std::string_view word) const;

  // In lower and upper case. A name that is refused has no op.
  absl::flat_hash_map<std::string, std::optional<LineOp>> by_word_;
  std::array<std::optional<LineOp>, 256> by_letter_;
};

}  // namespace tickset::io
