#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "tickset/engine/io/byte_source.h"
#include "tickset/engine/io/origin.h"

namespace tickset::io {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Whole records of text.
struct TextPiece {
  std::string text;
  Origin origin;
  size_t line_ends = 0;
};

// Cuts bytes into pieces of UTF-8 as they arrive, and counts their lines.
class TextInput {
 public:
  static constexpr size_t kMaxRecordBytes = 64 << 20;

  // `encoding` is one of iconv's names, or empty for UTF-8.
  static absl::StatusOr<TextInput> Open(std::unique_ptr<ByteSource> bytes, std::string name,
                                        const std::string& encoding);

  // What has been read and not yet taken.
  std::string_view pending() const { return pending_; }
  bool at_end() const { return at_end_; }
  // Of the first pending line.
  const Origin& origin() const { return origin_; }
  double progress() const { return bytes_->progress(); }

  // Reads on: a fair amount if it is there, but of a slow pipe only what has come.
  absl::Status Fill();
  TextPiece Take(size_t size);

  // The next records, or no text at the end. `whole_size` tells how much of a text is whole ones.
  absl::StatusOr<TextPiece> Next(absl::FunctionRef<size_t(std::string_view)> whole_size);

 private:
  TextInput() = default;
  absl::Status Decode();

  std::unique_ptr<ByteSource> bytes_;
  std::shared_ptr<void> decoder_;
  std::string undecoded_;
  std::string pending_;
  Origin origin_;
  bool at_start_ = true;
  bool at_end_ = false;
};

}  // namespace tickset::io
