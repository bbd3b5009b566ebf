#include "tickset/aggregation/state_codec.h"

namespace tickset {

// Seven bits a byte, lowest first, with the high bit set on all but the last.
void StateWriter::PutUnsigned(uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

// The sign goes in the lowest bit, so that small negative numbers are short too.
void StateWriter::PutSigned(int64_t number) {
  PutUnsigned(static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63));
}

void StateWriter::PutBytes(std::string_view bytes) {
  PutUnsigned(bytes.size());
  bytes_ += bytes;
}

StateReader::StateReader(std::string_view bytes)
    : rest_(bytes), rows_(static_cast<int64_t>(TakeUnsigned(kMaxRows))) {}

uint64_t StateReader::TakeUnsigned(uint64_t most) {
  uint64_t number = 0;
  for (int shift = 0; Require(shift < 64 && !rest_.empty()); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  return Require(number <= most) ? number : 0;
}

int64_t StateReader::TakeSigned() {
  const uint64_t number = TakeUnsigned();
  return static_cast<int64_t>(number >> 1 ^ -(number & 1));
}

std::string_view StateReader::TakeBytes() {
  const uint64_t size = TakeUnsigned();
  if (!Require(size <= rest_.size())) return "";
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

}  // namespace tickset
