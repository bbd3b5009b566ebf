#include "tickset/engine/cli/units.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tickset::cli {
namespace {

// Each unit is a thousand of the one before.
std::string Scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const int decimals = unit == units.begin() || value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2);
  return absl::StrFormat("%.*f %s", decimals, value, *unit);
}

}  // namespace

std::string FormatCount(uint64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", FormatCount(count / 1000), count % 1000);
}

std::string FormatCount(uint64_t count, std::string_view noun) {
  return absl::StrCat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

std::string FormatSeconds(double seconds) { return Scaled(seconds * 1e9, {"ns", "us", "ms", "s"}); }

std::string FormatBytes(uint64_t bytes) {
  return Scaled(static_cast<double>(bytes), {"B", "kB", "MB", "GB"});
}

}  // namespace tickset::cli
