// Failures are the data's fault unless they are marked as the caller's.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace tickset::io {

inline constexpr char kWrongCallMark[] = "tickset/wrong-call";

// Marks a failure that other options would fix. An OK status stays OK.
inline absl::Status WrongCall(absl::Status status) {
  status.SetPayload(kWrongCallMark, absl::Cord());
  return status;
}

template <typename T>
absl::StatusOr<T> WrongCall(absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return WrongCall(result.status());
}

inline absl::Status WrongCall(std::string_view message) {
  return WrongCall(absl::InvalidArgumentError(message));
}

inline bool IsWrongCall(const absl::Status& status) {
  return status.GetPayload(kWrongCallMark).has_value();
}

template <typename... Parts>
absl::Status BadData(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The same failure, with `place` before its message.
inline absl::Status At(std::string_view place, const absl::Status& status) {
  const absl::Status placed(status.code(), absl::StrCat(place, ": ", status.message()));
  return IsWrongCall(status) ? WrongCall(placed) : placed;
}

}  // namespace tickset::io
