// Text from users' files, made fit to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tickset::io {

bool IsUtf8(std::string_view text);

// With control characters, direction overrides and bytes that are not UTF-8 written as escapes.
std::string Printable(std::string_view text);

// For messages: printable, in quotes, and cut short.
std::string Quoted(std::string_view text);

// The terminal columns that printable text takes.
size_t DisplayWidth(std::string_view text);

// The longest start of printable text that takes at most `width` terminal columns.
std::string_view ClipToWidth(std::string_view text, size_t width);

// Appends a JSON string, which is also safe within an HTML script element. Bytes that are not
// UTF-8 become U+FFFD.
void AppendJsonString(std::string_view text, std::string& out);

}  // namespace tickset::io
