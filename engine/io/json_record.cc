#include "tickset/engine/io/json_record.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"

#include "tickset/engine/io/errors.h"

namespace tickset::io {
namespace {

namespace json = simdjson::ondemand;
using Shape = JsonWalker::Shape;

static_assert(JsonWalker::kPadding >= simdjson::SIMDJSON_PADDING);

// Anything deeper is one cell of JSON text, so no input can exhaust the stack.
constexpr int kMaxDepth = 16;
// So is what lies under a longer path, which each of its members would repeat.
constexpr size_t kMaxPathBytes = 1024;

bool IsLiteral(std::string_view token) {
  // Python writes the last three, though JSON has no such words.
  for (const std::string_view word : {"true", "false", "NaN", "Infinity", "-Infinity"}) {
    if (token == word) return true;
  }
  if (!token.empty() && std::ranges::all_of(token, absl::ascii_isdigit)) return true;
  double number = 0;
  return !token.empty() && std::from_chars(token.data(), token.data() + token.size(), number).ptr ==
                               token.data() + token.size();
}

struct Walking {
  simdjson::error_code Members(json::object object, int depth) {
    const size_t prefix = path.size();
    for (auto entry : object) {
      SIMDJSON_TRY(entry.error());
      json::field& member = entry.value_unsafe();
      std::string_view name = member.escaped_key();
      if (std::ranges::count(name, '\\') > 0) SIMDJSON_TRY(member.unescaped_key().get(name));
      path.resize(prefix);
      path += name;
      SIMDJSON_TRY(Value(member.value(), depth));
    }
    return simdjson::SUCCESS;
  }

  simdjson::error_code Members(json::array array, int depth) {
    const size_t prefix = path.size();
    size_t position = 0;
    for (auto entry : array) {
      json::value element;
      SIMDJSON_TRY(entry.get(element));
      path.resize(prefix);
      absl::StrAppend(&path, position++);
      SIMDJSON_TRY(Value(element, depth));
    }
    return simdjson::SUCCESS;
  }

  template <typename Container>
  simdjson::error_code Nested(json::value& value, Shape shape, int depth) {
    Container container;
    SIMDJSON_TRY(value.get(container));
    if (depth < kMaxDepth && path.size() <= kMaxPathBytes && enter(path, shape)) {
      path += '.';
      return Members(container, depth + 1);
    }
    std::string_view text;
    SIMDJSON_TRY(container.raw_json().get(text));
    visit(path, {absl::StripTrailingAsciiWhitespace(text), TextCell::Kind::kString}, shape);
    return simdjson::SUCCESS;
  }

  simdjson::error_code Value(json::value& value, int depth) {
    // Numbers keep their digits, since a double would merge large ids.
    std::string_view text = absl::StripTrailingAsciiWhitespace(value.raw_json_token());
    if (text.starts_with('{')) return Nested<json::object>(value, Shape::kObject, depth);
    if (text.starts_with('[')) return Nested<json::array>(value, Shape::kArray, depth);
    TextCell cell;
    if (text.starts_with('"')) {
      SIMDJSON_TRY(value.get_string(/*allow_replacement=*/true).get(text));
      cell = {text, TextCell::Kind::kString};
    } else if (text != "null") {
      if (!IsLiteral(text)) return simdjson::TAPE_ERROR;
      cell = {text, TextCell::Kind::kValue};
    }
    visit(path, cell, Shape::kScalar);
    return simdjson::SUCCESS;
  }

  simdjson::error_code Document(json::parser& parser, std::string_view text) {
    json::document document;
    json::object object;
    SIMDJSON_TRY(
        parser.iterate(text.data(), text.size(), text.size() + JsonWalker::kPadding).get(document));
    SIMDJSON_TRY(document.get_object().get(object));
    SIMDJSON_TRY(Members(object, 0));
    return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
  }

  std::string& path;
  JsonWalker::Enter enter;
  JsonWalker::Visit visit;
};

}  // namespace

struct JsonWalker::State {
  json::parser parser;
  std::string path;
};

JsonWalker::JsonWalker() : state_(std::make_unique<State>()) {}
JsonWalker::~JsonWalker() = default;

absl::Status JsonWalker::Walk(std::string_view text, Enter enter, Visit visit) {
  if (text == "null") return absl::OkStatus();
  state_->path.clear();
  const simdjson::error_code error =
      Walking{state_->path, enter, visit}.Document(state_->parser, text);
  if (error == simdjson::SUCCESS) return absl::OkStatus();
  if (error == simdjson::UTF8_ERROR) return BadData("the line is not UTF-8; name its --encoding");
  return BadData("the line is not one whole JSON object (", simdjson::error_message(error), ")");
}

}  // namespace tickset::io
