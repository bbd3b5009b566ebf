// `bitmap distinct`, `once` and `repeated`.

#include <algorithm>
#include <array>
#include <bit>
#include <memory_resource>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "tickset/aggregation/column/column_view.h"
#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/bitmap.h"
#include "tickset/engine/cli/bitmap_text.h"
#include "tickset/engine/io/errors.h"
#include "tickset/rowset/bloom_filter.h"
#include "tickset/rowset/key_tally.h"

namespace tickset::cli {
namespace {

// Strings of digits are numbered by length and then by value, so 007 and 7 get different keys and
// all 8-digit strings are neighbours. This is the first key of each length.
constexpr size_t kMaxDigits = 19;
constexpr std::array<RowKey, kMaxDigits + 1> kFirstKey = [] {
  std::array<RowKey, kMaxDigits + 1> first{};
  for (size_t length = 2; length <= kMaxDigits; ++length)
    first[length] = 10 * first[length - 1] + 10;
  return first;
}();

constexpr RowKey kNoKey = ~RowKey{0};

// Above kMaxRowKey if `text` is not digits, or has too many.
RowKey KeyOfDigits(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kBytes = 0x0101010101010101;
  if (text.empty() || text.size() > kMaxDigits) return kNoKey;
  const RowKey first_key = kFirstKey[text.size()];
  RowKey value = 0;
  // Eight digits at a time, joined into pairs, then fours, then one number.
  for (; text.size() >= 8; text.remove_prefix(8)) {
    uint64_t digits = LoadCell<uint64_t>(text.data(), 0) ^ '0' * kBytes;
    if (((digits | (digits + 6 * kBytes)) & 0xF0 * kBytes) != 0) return kNoKey;
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    value = value * 100'000'000 + static_cast<uint32_t>(digits * 10'000 + (digits >> 32));
  }
  for (const char c : text) {
    if (c < '0' || c > '9') return kNoKey;
    value = value * 10 + (c - '0');
  }
  return first_key + value;
}

template <typename Keys>
absl::Status WriteNumbers(const Keys& keys, std::string_view sign, LineWriter& out) {
  std::string line;
  for (const RowKey key : keys) {
    const size_t length = std::ranges::upper_bound(kFirstKey, key) - kFirstKey.begin() - 1;
    const absl::AlphaNum digits(key - kFirstKey[length]);
    line.assign(sign).append(length - digits.size(), '0').append(digits.Piece());
    TICKSET_RETURN_IF_ERROR(out.Write(line));
  }
  return absl::OkStatus();
}

// Digits too long for a key come first, so that they carry on from the other numbers.
void SortText(std::vector<std::string_view>& values) {
  const auto text = std::ranges::partition(values, [](std::string_view value) {
    return !value.empty() && std::ranges::all_of(value, absl::ascii_isdigit);
  });
  std::sort(values.begin(), text.begin(),
            [](auto a, auto b) { return std::pair(a.size(), a) < std::pair(b.size(), b); });
  std::sort(text.begin(), text.end());
}

// Whole numbers go to bitmaps and everything else to a hash table.
class ValueTally {
 public:
  explicit ValueTally(Wanted wanted) : wanted_(wanted), unsigned_(wanted), negative_(wanted) {}

  absl::Status Add(const TextRows::Column& values) {
    keys_.clear();
    negative_keys_.clear();
    for (const std::optional<std::string_view>& value : values) {
      if (!value) continue;
      const bool is_negative = value->starts_with('-');
      if (const RowKey key = KeyOfDigits(value->substr(is_negative ? 1 : 0)); key <= kMaxRowKey) {
        (is_negative ? negative_keys_ : keys_).push_back(key);
      } else {
        AddText(*value);
      }
    }
    TICKSET_RETURN_IF_ERROR(unsigned_.Add(keys_));
    return negative_.Add(negative_keys_);
  }

  absl::Status Write(bool only_count, LineWriter& out) {
    const RowSet negatives = negative_.Finish();
    const RowSet numbers = unsigned_.Finish();
    std::vector<std::string_view> texts;
    for (const auto& [text, is_repeated] : is_repeated_) {
      if (wanted_ == Wanted::kDistinct || is_repeated == (wanted_ == Wanted::kRepeated))
        texts.push_back(text);
    }
    if (only_count)
      return out.Write(absl::StrCat(negatives.size() + numbers.size() + texts.size()));
    TICKSET_RETURN_IF_ERROR(WriteNumbers(negatives.reverse_keys(), "-", out));
    TICKSET_RETURN_IF_ERROR(WriteNumbers(numbers.keys(), "", out));
    SortText(texts);
    for (const std::string_view text : texts) TICKSET_RETURN_IF_ERROR(out.Write(text));
    return absl::OkStatus();
  }

 private:
  void AddText(std::string_view text) {
    bool is_new = false;
    const auto entry = is_repeated_.lazy_emplace(text, [&](const auto& construct) {
      char* copy = static_cast<char*>(arena_.allocate(text.size() + 1, 1));
      construct(std::string_view(copy, text.copy(copy, text.size())), false);
      is_new = true;
    });
    entry->second = !is_new;
  }

  Wanted wanted_;
  KeyTally unsigned_;
  KeyTally negative_;
  std::pmr::monotonic_buffer_resource arena_;
  absl::flat_hash_map<std::string_view, bool> is_repeated_;
  std::vector<RowKey> keys_;
  std::vector<RowKey> negative_keys_;
};

absl::Status ListExactly(Wanted wanted, const BitmapFlags& flags) {
  ValueTally tally(wanted);
  TICKSET_RETURN_IF_ERROR(
      ReadValues(flags, [&](const TextRows& rows) { return tally.Add(rows.columns[0]); }));
  TICKSET_ASSIGN_OR_RETURN(LineWriter out, LineWriter::Open(flags.output));
  TICKSET_RETURN_IF_ERROR(tally.Write(flags.count, out));
  return out.Commit();
}

// A filter cannot list its values, so each is written when it is first seen.
absl::Status ListApproximately(const BitmapFlags& flags) {
  absl::StatusOr<GrowingBloomFilter> filter = GrowingBloomFilter::Make(*flags.approx);
  if (!filter.ok()) return io::WrongCall(io::At("--approx", filter.status()));
  TICKSET_ASSIGN_OR_RETURN(LineWriter out, LineWriter::Open(flags.output));
  uint64_t count = 0;
  TICKSET_RETURN_IF_ERROR(ReadValues(flags, [&](const TextRows& rows) -> absl::Status {
    for (const std::optional<std::string_view>& value : rows.columns[0]) {
      if (!value) continue;
      TICKSET_ASSIGN_OR_RETURN(const bool is_new, filter->Insert(*value));
      count += is_new;
      if (is_new && !flags.count) TICKSET_RETURN_IF_ERROR(out.Write(*value));
    }
    return out.Flush();
  }));
  if (flags.count) TICKSET_RETURN_IF_ERROR(out.Write(absl::StrCat(count)));
  return out.Commit();
}

}  // namespace

absl::Status BitmapDistinct(const BitmapFlags& flags) {
  return flags.approx ? ListApproximately(flags) : ListExactly(Wanted::kDistinct, flags);
}

absl::Status BitmapOnce(const BitmapFlags& flags) { return ListExactly(Wanted::kOnce, flags); }

absl::Status BitmapRepeated(const BitmapFlags& flags) {
  return ListExactly(Wanted::kRepeated, flags);
}

}  // namespace tickset::cli
