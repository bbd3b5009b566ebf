#pragma once

#include <cstdint>
#include <string_view>

namespace tickset::io {

// One cell as a text format holds it, before it has a type. The text is borrowed.
struct TextCell {
  enum class Kind : uint8_t {
    kNull,
    kBare,    // A CSV field with no quotes.
    kQuoted,  // A CSV field in quotes, which some programs put around everything.
    kValue,   // Known not to be a string, so its spelling does not matter: a JSON number.
    kString,  // Known to be a string, so no number is guessed from it.
  };

  TextCell() = default;
  TextCell(std::string_view text, Kind kind)
      : data(text.data()), size(static_cast<uint32_t>(text.size())), kind(kind) {}

  std::string_view text() const { return {data, size}; }
  bool is_null() const { return kind == Kind::kNull; }

  const char* data = "";
  uint32_t size = 0;
  Kind kind = Kind::kNull;
};

}  // namespace tickset::io
