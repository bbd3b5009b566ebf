#include "tickset/engine/io/text_input.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::io {
namespace {

// A piece, its fields and its cells then fit in a core's own cache.
constexpr size_t kPieceBytes = 256 << 10;

// Byte-wide counters let the compiler use whole vectors, where std::count would widen each byte.
size_t Count(std::string_view text, char wanted) {
  constexpr size_t kStride = 240;
  size_t total = 0;
  for (; text.size() >= kStride; text.remove_prefix(kStride)) {
    uint8_t count = 0;
    for (size_t i = 0; i < kStride; ++i) count += text[i] == wanted ? 1 : 0;
    total += count;
  }
  return total + std::ranges::count(text, wanted);
}

size_t CountLineEnds(std::string_view text) {
  const size_t line_feeds = Count(text, '\n');
  return line_feeds > 0 ? line_feeds : Count(text, '\r');
}

}  // namespace

absl::StatusOr<TextInput> TextInput::Open(std::unique_ptr<ByteSource> bytes, std::string name,
                                          const std::string& encoding) {
  TextInput input;
  input.bytes_ = std::move(bytes);
  input.origin_.file = std::move(name);
  if (!encoding.empty()) {
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(decoder) == -1) {
      return WrongCall(absl::StrCat("--encoding: there is none called ", Quoted(encoding)));
    }
    input.decoder_.reset(decoder, iconv_close);
  }
  return input;
}

absl::Status TextInput::Fill() {
  if (pending_.size() > kMaxRecordBytes) {
    return BadData(origin_.Place(0), ": the record is longer than the limit of ",
                   kMaxRecordBytes >> 20, " MiB; is a quote left open?");
  }
  // Growth by doubling keeps the rescans of a long record linear. Types are guessed from the first
  // piece, so that one is given a moment to fill.
  const bool is_long = pending_.size() >= kPieceBytes;
  const auto deadline = std::chrono::steady_clock::now() +
                        std::chrono::milliseconds(is_long ? 1000 : (at_start_ ? 30 : 0));
  std::string& raw = decoder_ ? undecoded_ : pending_;
  const size_t goal =
      raw.size() +
      std::max(kPieceBytes, std::min(pending_.size(), kMaxRecordBytes - pending_.size()));
  while (true) {
    const absl::StatusOr<bool> more = bytes_->Read(goal - raw.size(), raw);
    if (!more.ok()) return At(origin_.file, more.status());
    at_end_ = !*more;
    const auto patience =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (at_end_ || raw.size() == goal || !bytes_->Ready(std::max(patience, patience.zero()))) break;
  }
  if (decoder_) TICKSET_RETURN_IF_ERROR(Decode());
  if (std::exchange(at_start_, false) && pending_.starts_with(kByteOrderMark)) {
    pending_.erase(0, kByteOrderMark.size());
  }
  return absl::OkStatus();
}

absl::Status TextInput::Decode() {
  char* in = undecoded_.data();
  size_t in_left = undecoded_.size();
  size_t out_left = 4 * in_left + 16;
  pending_.resize(pending_.size() + out_left);
  char* out = pending_.data() + pending_.size() - out_left;
  iconv(static_cast<iconv_t>(decoder_.get()), &in, &in_left, &out, &out_left);
  const bool is_cut_short = errno == EINVAL && !at_end_;
  pending_.resize(pending_.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
  if (in_left == 0 || is_cut_short) return absl::OkStatus();
  return BadData(origin_.Place(CountLineEnds(pending_)), ": the text is not in that --encoding");
}

TextPiece TextInput::Take(size_t size) {
  TextPiece piece{.origin = origin_};
  piece.text = std::exchange(pending_, pending_.substr(size));
  piece.text.resize(size);
  piece.line_ends = CountLineEnds(piece.text);
  origin_.first += piece.line_ends;
  return piece;
}

absl::StatusOr<TextPiece> TextInput::Next(absl::FunctionRef<size_t(std::string_view)> whole_size) {
  while (!at_end_) {
    if (const size_t size = whole_size(pending_)) return Take(size);
    TICKSET_RETURN_IF_ERROR(Fill());
  }
  return Take(pending_.size());
}

}  // namespace tickset::io
