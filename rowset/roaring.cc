#include "tickset/rowset/roaring.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "roaring/roaring.h"
#include "roaring/roaring64.h"

#include "tickset/rowset/internal/range_writer.h"

namespace tickset {
namespace {

using internal::BaseOf;
using internal::Block;
using internal::Cursor;

// CRoaring's two C interfaces under one set of names.
struct Format32 {
  using Value = uint32_t;
  using Range = roaring_uint32_range_closed_t;
  static constexpr const char* kName = "32-bit";
  static auto* Create() { return roaring_bitmap_create(); }
  static constexpr auto kFree = roaring_bitmap_free;
  static constexpr auto kAddMany = roaring_bitmap_add_many;
  static constexpr auto kAddRange = roaring_bitmap_add_range_closed;
  static constexpr auto kRunOptimize = roaring_bitmap_run_optimize;
  static constexpr auto kWrittenSize = roaring_bitmap_portable_size_in_bytes;
  static constexpr auto kWrite = roaring_bitmap_portable_serialize;
  static constexpr auto kReadSize = roaring_bitmap_portable_deserialize_size;
  static constexpr auto kRead = roaring_bitmap_portable_deserialize_safe;
  static constexpr auto kValidate = roaring_bitmap_internal_validate;
  static constexpr auto kIterate = roaring_iterator_create;
  static constexpr auto kReadRanges = roaring_uint32_iterator_read_ranges;
  static constexpr auto kFreeIterator = roaring_uint32_iterator_free;
};

struct Format64 {
  using Value = uint64_t;
  using Range = roaring64_range_closed_t;
  static constexpr const char* kName = "64-bit";
  static auto* Create() { return roaring64_bitmap_create(); }
  static constexpr auto kFree = roaring64_bitmap_free;
  static constexpr auto kAddMany = roaring64_bitmap_add_many;
  static constexpr auto kAddRange = roaring64_bitmap_add_range_closed;
  static constexpr auto kRunOptimize = roaring64_bitmap_run_optimize;
  static constexpr auto kWrittenSize = roaring64_bitmap_portable_size_in_bytes;
  static constexpr auto kWrite = roaring64_bitmap_portable_serialize;
  static constexpr auto kReadSize = roaring64_bitmap_portable_deserialize_size;
  static constexpr auto kRead = roaring64_bitmap_portable_deserialize_safe;
  static constexpr auto kValidate = roaring64_bitmap_internal_validate;
  static constexpr auto kIterate = roaring64_iterator_create;
  static constexpr auto kReadRanges = roaring64_iterator_read_ranges;
  static constexpr auto kFreeIterator = roaring64_iterator_free;
};

constexpr size_t kChunk = 512;

template <typename T, typename Deleter>
std::unique_ptr<T, Deleter> Own(T* object, Deleter deleter) {
  return {object, deleter};
}

uint64_t CountFullBlocks(const RowSet& set) {
  uint64_t blocks = 0;
  for (Cursor cursor(set.root().get()); !cursor.done(); cursor.NextEntry()) {
    if (cursor.full()) blocks += cursor.entry_end() - cursor.id();
  }
  return blocks;
}

// CRoaring keeps the form that it has when runs and an array are the same size. Giving it runs only
// where they are strictly smaller makes the bytes independent of how the block is held here.
template <typename Format, typename Bitmap>
void AddBlock(Bitmap* bitmap, RowKey base, const Block& block) {
  if (!block.is_array() && !block.is_bitmap() && block.length + 1 < block.count) {
    for (const internal::Run run : block.runs())
      Format::kAddRange(bitmap, base + run.first, base + run.last);
    return;
  }
  RowKey keys[kChunk];
  typename Format::Value values[kChunk];
  for (Block::Place place = 0; place != Block::kEndPlace;) {
    const size_t n = block.ReadKeys(base, place, absl::MakeSpan(keys));
    std::copy_n(keys, n, values);
    Format::kAddMany(bitmap, n, values);
  }
}

template <typename Format>
absl::StatusOr<std::string> Write(const RowSet& set) {
  if (set.last() > std::numeric_limits<typename Format::Value>::max()) {
    return absl::OutOfRangeError(absl::StrCat("the value ", *set.last(), " does not fit the ",
                                              Format::kName, " Roaring format"));
  }
  if (const uint64_t blocks = CountFullBlocks(set); blocks > kMaxRoaringFullBlocks) {
    return absl::OutOfRangeError(
        absl::StrCat("the set is too large for the Roaring format: it fills ", blocks,
                     " blocks of 65536 values, and the limit is ", kMaxRoaringFullBlocks));
  }
  const auto bitmap = Own(Format::Create(), Format::kFree);
  for (Cursor cursor(set.root().get()); !cursor.done(); cursor.NextBlock()) {
    AddBlock<Format>(bitmap.get(), BaseOf(cursor.id()), cursor.block());
  }
  Format::kRunOptimize(bitmap.get());
  std::string bytes(Format::kWrittenSize(bitmap.get()), '\0');
  Format::kWrite(bitmap.get(), bytes.data());
  return bytes;
}

template <typename Format>
absl::StatusOr<RowSet> Read(std::string_view bytes) {
  const auto damaged = [](const char* cause) {
    return absl::InvalidArgumentError(
        absl::StrCat("not a valid ", Format::kName, " Roaring bitmap: ", cause));
  };
  const size_t size = bytes.empty() ? 0 : Format::kReadSize(bytes.data(), bytes.size());
  if (size == 0) return damaged("it is cut short or has a bad header");
  if (size != bytes.size()) return damaged("bytes follow its end");
  const auto bitmap = Own(Format::kRead(bytes.data(), bytes.size()), Format::kFree);
  const char* cause = "its blocks cannot be read";
  if (bitmap == nullptr || !Format::kValidate(bitmap.get(), &cause)) return damaged(cause);

  const auto iterator = Own(Format::kIterate(bitmap.get()), Format::kFreeIterator);
  internal::RangeWriter out;
  typename Format::Range ranges[kChunk];
  while (const size_t n = Format::kReadRanges(iterator.get(), ranges, kChunk)) {
    for (size_t i = 0; i < n; ++i) {
      const RowRange range = {ranges[i].min, ranges[i].max};
      if (!range.valid()) return CheckRange(range);
      out.Append(range);
    }
  }
  return RowSet(out.Finish());
}

bool Has32BitCookie(std::string_view bytes) {
  return bytes.starts_with("\x3A\x30") || bytes.starts_with("\x3B\x30");
}

}  // namespace

RoaringWidth NarrowestRoaringWidth(const RowSet& set) {
  return set.last() > std::numeric_limits<uint32_t>::max() ? RoaringWidth::k64 : RoaringWidth::k32;
}

absl::StatusOr<std::string> ToRoaring(const RowSet& set, RoaringWidth width) {
  return width == RoaringWidth::k32 ? Write<Format32>(set) : Write<Format64>(set);
}

absl::StatusOr<std::string> ToRoaringBase64(const RowSet& set, RoaringWidth width) {
  const absl::StatusOr<std::string> bytes = ToRoaring(set, width);
  if (!bytes.ok()) return bytes.status();
  return absl::Base64Escape(*bytes);
}

absl::StatusOr<RowSet> FromRoaring(std::string_view bytes, std::optional<RoaringWidth> width) {
  if (width.has_value())
    return width == RoaringWidth::k32 ? Read<Format32>(bytes) : Read<Format64>(bytes);
  if (!Has32BitCookie(bytes)) return Read<Format64>(bytes);
  absl::StatusOr<RowSet> narrow = Read<Format32>(bytes);
  if (narrow.ok()) return narrow;
  // The 64-bit format starts with a count, which can happen to equal the cookie.
  absl::StatusOr<RowSet> wide = Read<Format64>(bytes);
  return absl::IsInvalidArgument(wide.status()) ? narrow : wide;
}

absl::StatusOr<RowSet> FromRoaringBase64(std::string_view text, std::optional<RoaringWidth> width) {
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes)) {
    return absl::InvalidArgumentError("not a Roaring bitmap: the text is not base64");
  }
  return FromRoaring(bytes, width);
}

}  // namespace tickset
