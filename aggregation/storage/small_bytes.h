#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "tickset/aggregation/column/column_view.h"

namespace tickset {

// An owned string in 32 bytes, of which 31 hold it in place: twice what std::string does, and
// enough for most keys and for the sort key of three numbers.
class SmallBytes {
 public:
  SmallBytes() = default;
  explicit SmallBytes(std::string_view bytes) { Assign(bytes); }
  SmallBytes(const SmallBytes& other) : form_(other.form_) {
    if (on_heap()) Assign(other);
  }
  SmallBytes(SmallBytes&& other) noexcept : form_(other.form_) { other.form_.inline_size = 0; }
  SmallBytes& operator=(SmallBytes other) noexcept {
    std::swap(form_, other.form_);
    return *this;
  }
  ~SmallBytes() {
    if (on_heap()) delete[] heap().data();
  }

  operator std::string_view() const {
    // Without a branch, since short and long strings mix at random.
    const uintptr_t far = -uintptr_t{on_heap()};
    const auto pick = [far](uintptr_t if_far, uintptr_t if_near) {
      return (if_far & far) | (if_near & ~far);
    };
    return {std::bit_cast<const char*>(pick(std::bit_cast<uintptr_t>(heap().data()),
                                            std::bit_cast<uintptr_t>(+form_.bytes))),
            pick(heap().size(), form_.inline_size)};
  }
  size_t HeapBytes() const { return on_heap() ? heap().size() : 0; }

 private:
  static constexpr uint8_t kInlineBytes = 31;

  bool on_heap() const { return form_.inline_size > kInlineBytes; }

  std::string_view heap() const { return LoadCell<std::string_view>(form_.bytes, 0); }

  void Assign(std::string_view bytes) {
    if (bytes.size() <= kInlineBytes) {
      form_.inline_size = bytes.copy(form_.bytes, bytes.size());
      return;
    }
    char* copy = new char[bytes.size()];
    const std::string_view view(copy, bytes.copy(copy, bytes.size()));
    std::memcpy(form_.bytes, &view, sizeof(std::string_view));
    form_.inline_size = kInlineBytes + 1;
  }

  struct alignas(std::string_view) {
    char bytes[kInlineBytes];
    uint8_t inline_size;
  } form_ = {};
};

}  // namespace tickset
