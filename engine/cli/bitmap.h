// The subcommands of `tickset bitmap`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tickset::cli {

struct BitmapFlags {
  std::vector<std::string> files;  // Of values or rows. None means standard input.
  std::string column;
  std::string key;
  std::string input_format;
  std::string encoding;

  std::vector<std::string> bitmaps;  // Each a path, "-" or base64.
  std::vector<std::string> values;

  bool count = false;
  std::optional<double> approx;
  bool wide = false;
  std::string format;
  std::string output;
};

absl::Status BitmapDistinct(const BitmapFlags& flags);
absl::Status BitmapOnce(const BitmapFlags& flags);
absl::Status BitmapRepeated(const BitmapFlags& flags);

absl::Status BitmapEncode(const BitmapFlags& flags);
absl::Status BitmapDecode(const BitmapFlags& flags);
absl::Status BitmapAnd(const BitmapFlags& flags);
absl::Status BitmapOr(const BitmapFlags& flags);
absl::Status BitmapXor(const BitmapFlags& flags);
absl::Status BitmapAndNot(const BitmapFlags& flags);
absl::Status BitmapContains(const BitmapFlags& flags);
absl::Status BitmapCount(const BitmapFlags& flags);
absl::Status BitmapOverlap(const BitmapFlags& flags);

}  // namespace tickset::cli
