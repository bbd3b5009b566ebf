#include "tickset/engine/io/printable.h"

#include <utf8proc.h>

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tickset::io {
namespace {

constexpr int32_t kNotUtf8 = -1;

struct Character {
  std::string_view bytes;
  int32_t code = kNotUtf8;
};

Character TakeCharacter(std::string_view& text) {
  int32_t code = static_cast<unsigned char>(text.front());
  utf8proc_ssize_t size = 1;
  if (code >= 0x80) {
    size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), text.size(), &code);
  }
  const Character taken =
      size > 0 ? Character{text.substr(0, size), code} : Character{text.substr(0, 1)};
  text.remove_prefix(taken.bytes.size());
  return taken;
}

bool IsControl(int32_t code) {
  const bool separates_or_redirects =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || separates_or_redirects;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= byte;
  while (bits >= 0x80 && !text.empty()) {
    if (TakeCharacter(text).code == kNotUtf8) return false;
  }
  return true;
}

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto [bytes, code] = TakeCharacter(text);
    if (!IsControl(code)) {
      out += bytes;
    } else if (code == '\n' || code == '\t') {
      out += code == '\n' ? "\\n" : "\\t";
    } else if (bytes.size() == 1) {
      absl::StrAppendFormat(&out, "\\x%02x", static_cast<unsigned char>(bytes.front()));
    } else {
      absl::StrAppendFormat(&out, "\\u%04x", code);
    }
  }
  return out;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kWidth = 60;
  const std::string whole = Printable(text.substr(0, 8 * kWidth));
  const std::string_view shown = ClipToWidth(whole, kWidth);
  return absl::StrCat("'", shown, shown.size() < whole.size() ? "...'" : "'");
}

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(TakeCharacter(text).code);
  return width;
}

std::string_view ClipToWidth(std::string_view text, size_t width) {
  size_t used = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t before = text.size() - rest.size();
    used += utf8proc_charwidth(TakeCharacter(rest).code);
    if (used > width) return text.substr(0, before);
  }
  return text;
}

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const auto [bytes, code] = TakeCharacter(text);
    if (code == '"' || code == '\\') {
      absl::StrAppend(&out, "\\", bytes);
    } else if (IsControl(code) || code == '<') {
      absl::StrAppendFormat(&out, "\\u%04x", code == kNotUtf8 ? 0xfffd : code);
    } else {
      out += bytes;
    }
  }
  out += '"';
}

}  // namespace tickset::io
