#pragma once

#include <cstdint>

namespace tickset::internal {

enum class SetOp { kAnd, kOr, kXor, kAndNot };

// Whether the result holds the keys that are only in the left set, only in the right, or in both.
constexpr bool KeepsLeft(SetOp op) { return op != SetOp::kAnd; }
constexpr bool KeepsRight(SetOp op) { return op == SetOp::kOr || op == SetOp::kXor; }
constexpr bool KeepsCommon(SetOp op) { return op == SetOp::kAnd || op == SetOp::kOr; }

template <SetOp op>
constexpr uint64_t ApplyOp(uint64_t left, uint64_t right) {
  if constexpr (op == SetOp::kAnd) return left & right;
  if constexpr (op == SetOp::kOr) return left | right;
  if constexpr (op == SetOp::kXor) return left ^ right;
  if constexpr (op == SetOp::kAndNot) return left & ~right;
}

// Calls `body.template operator()<op>()`, which turns a run-time `op` into a constant.
template <typename Body>
decltype(auto) WithConstantOp(SetOp op, Body body) {
  if (op == SetOp::kAnd) return body.template operator()<SetOp::kAnd>();
  if (op == SetOp::kOr) return body.template operator()<SetOp::kOr>();
  if (op == SetOp::kXor) return body.template operator()<SetOp::kXor>();
  return body.template operator()<SetOp::kAndNot>();
}

}  // namespace tickset::internal
