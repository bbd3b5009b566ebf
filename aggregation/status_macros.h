#pragma once

#include <utility>

#include "absl/status/status.h"

#define TICKSET_RETURN_IF_ERROR(expression)                   \
  do {                                                        \
    if (absl::Status failure = (expression); !failure.ok()) { \
      return failure;                                         \
    }                                                         \
  } while (false)

#define TICKSET_JOIN_INNER(a, b) a##b
#define TICKSET_JOIN(a, b) TICKSET_JOIN_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TICKSET_ASSIGN_OR_RETURN(target, expression)                                          \
  auto TICKSET_JOIN(result_, __LINE__) = (expression);                                        \
  if (!TICKSET_JOIN(result_, __LINE__).ok()) return TICKSET_JOIN(result_, __LINE__).status(); \
  target = *std::move(TICKSET_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
