#include "tickset/engine/io/op_names.h"

#include "absl/strings/ascii.h"

#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

std::string Folded(std::string_view word) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(word));
}

}  // namespace

absl::StatusOr<OpNames> OpNames::Make(absl::Span<const OpName> extra, bool has_id) {
  OpNames names;
  const auto define = [&](std::string_view word, std::optional<LineOp> op) {
    for (const std::string& form : {Folded(word), absl::AsciiStrToUpper(word)}) {
      names.by_word_[form] = op;
      if (form.size() == 1) names.by_letter_[static_cast<uint8_t>(form.front())] = op;
    }
  };
  for (const char* word :
       {"insert", "i", "c", "create", "created", "add", "r", "+i", "+", "1", "+1", "+u"}) {
    define(word, LineOp::kPut);
  }
  for (const char* word : {"update", "u", "upsert", "changed", "modify"}) {
    define(word, has_id ? std::optional(LineOp::kPut) : std::nullopt);
  }
  for (const char* word : {"delete", "d", "deleted", "remove", "-d", "-u", "-", "-1"}) {
    define(word, LineOp::kDelete);
  }
  const auto built_in = names.by_word_;
  for (const auto& [name, meaning] : extra) {
    const auto found = built_in.find(Folded(meaning));
    if (found == built_in.end()) {
      return WrongCall(absl::StrCat("--op-names: ", Quoted(name),
                                    " must be followed by :insert, :update or :delete"));
    }
    define(name, found->second);
  }
  return names;
}

std::optional<LineOp> OpNames::FindWord(std::string_view word) const {
  auto found = by_word_.find(word);
  if (found == by_word_.end()) found = by_word_.find(Folded(word));
  return found == by_word_.end() ? std::nullopt : found->second;
}

std::string OpNames::Explain(std::string_view word) const {
  if (by_word_.contains(Folded(word))) {
    return absl::StrCat(Quoted(word), " is an update, which needs --id to tell its row");
  }
  return absl::StrCat(Quoted(word), " is not a known op; say what it means with --op-names, as in ",
                      "--op-names new:insert,amend:update,cancel:delete");
}

}  // namespace tickset::io
