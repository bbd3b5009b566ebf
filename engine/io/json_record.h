// One line of JSON, seen as named cells.
#pragma once

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "tickset/engine/io/text_cell.h"

namespace tickset::io {

// For one thread at a time. Reusing it saves its buffers.
class JsonWalker {
 public:
  // This many bytes past the end of a text must be readable.
  static constexpr size_t kPadding = 64;

  enum class Shape { kScalar, kObject, kArray };
  // A path is the member names from the top, joined by dots: source.txId. It and the cell last
  // until the call returns. An object or array comes as its JSON text.
  using Visit = absl::FunctionRef<void(std::string_view path, TextCell cell, Shape shape)>;
  // Whether to visit the members of the object or array at `path`, in place of itself. The
  // members of an array are named by their positions.
  using Enter = absl::FunctionRef<bool(std::string_view path, Shape shape)>;

  JsonWalker();
  ~JsonWalker();

  // Visits the members of the object in `text`. A bare null has none.
  absl::Status Walk(std::string_view text, Enter enter, Visit visit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tickset::io
