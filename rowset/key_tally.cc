#include "tickset/rowset/key_tally.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "tickset/rowset/bitmap.h"
#include "tickset/rowset/internal/sort_keys.h"
#include "tickset/rowset/sequential_builder.h"
#include "tickset/rowset/two_bit_map.h"

namespace tickset {

class KeyTally::Store {
 public:
  virtual ~Store() = default;
  virtual void Add(absl::Span<const RowKey> keys) = 0;
  virtual RowSet Finish() = 0;
};

namespace {

constexpr uint64_t kPageKeys = uint64_t{1} << 22;
constexpr uint64_t kDenseKeys = kPageKeys / 64;
constexpr size_t kMinBuffer = size_t{1} << 17;

void Mark(Bitmap& page, RowKey key) { page.Set(key % kPageKeys).IgnoreError(); }
void Mark(TwoBitMap& page, RowKey key) { page.Add(key % kPageKeys).IgnoreError(); }

RowSet WantedOf(const Bitmap& page, Wanted /*distinct*/) { return page.ToRowSet(); }
RowSet WantedOf(const TwoBitMap& page, Wanted wanted) {
  return page.ToRowSet(wanted == Wanted::kOnce ? Seen::kOnce : Seen::kMany);
}

template <typename Page>
class PagedStore final : public KeyTally::Store {
 public:
  explicit PagedStore(Wanted wanted) : wanted_(wanted) {}

  void Add(absl::Span<const RowKey> keys) override {
    // Pages are looked up apart from marking them, so that many cache misses overlap.
    constexpr size_t kChunk = 256;
    for (; !keys.empty(); keys.remove_prefix(std::min(kChunk, keys.size()))) {
      std::pair<Page*, RowKey> dense[kChunk];
      size_t count = 0;
      for (const RowKey key : keys.subspan(0, kChunk)) {
        if (const auto page = pages_.find(key / kPageKeys); page != pages_.end()) {
          page->second.Prefetch(key % kPageKeys);
          dense[count++] = {&page->second, key};
        } else {
          buffer_.push_back(key);
        }
      }
      for (size_t i = 0; i < count; ++i) Mark(*dense[i].first, dense[i].second);
      if (buffer_.size() >= buffer_limit_) Flush();
    }
  }

  RowSet Finish() override {
    Flush();
    RowSet result = wanted_ == Wanted::kRepeated ? repeated_ : seen_ - repeated_;
    seen_ = repeated_ = {};
    for (auto page = pages_.begin(); page != pages_.end(); pages_.erase(page++)) {
      result |= *WantedOf(page->second, wanted_).Shifted(page->first * kPageKeys);
    }
    return result;
  }

 private:
  void Flush() {
    internal::SortKeys(absl::MakeSpan(buffer_));
    SequentialBuilder repeats;
    for (size_t i = 1; wanted_ != Wanted::kDistinct && i < buffer_.size(); ++i) {
      if (buffer_[i] == buffer_[i - 1] && (i == 1 || buffer_[i] != buffer_[i - 2]))
        repeats.AppendKey(buffer_[i]);
    }
    buffer_.erase(std::unique(buffer_.begin(), buffer_.end()), buffer_.end());
    SequentialBuilder builder;
    builder.AppendKeys(buffer_);
    const RowSet batch = *builder.Build();
    if (wanted_ != Wanted::kDistinct) repeated_ |= *repeats.Build() | (batch & seen_);
    seen_ |= batch;
    buffer_.clear();
    MoveDensePages();
    // A merge may rewrite the whole set, so the buffer grows with it to keep the total linear.
    buffer_limit_ = std::max(kMinBuffer, seen_.MemoryBytes() / (4 * sizeof(RowKey)));
  }

  void MoveDensePages() {
    // A dense page cannot lie wholly between two of these positions.
    for (uint64_t position = 0; position < seen_.size();) {
      const uint64_t index = *seen_.Select(position) / kPageKeys;
      const RowSet range = *RowSet::FromRange(index * kPageKeys, (index + 1) * kPageKeys - 1);
      if (seen_.IntersectionSize(range) < kDenseKeys) {
        position += kDenseKeys;
        continue;
      }
      Page& page = pages_.emplace(index, *Page::Make(kPageKeys)).first->second;
      for (RowSet* sparse : {&seen_, &repeated_}) {
        for (const RowKey key : sparse->Extract(range).keys()) Mark(page, key);
      }
      position = seen_.Rank(index * kPageKeys);
    }
  }

  Wanted wanted_;
  absl::flat_hash_map<uint64_t, Page> pages_;
  // The keys outside those pages.
  RowSet seen_;
  RowSet repeated_;
  std::vector<RowKey> buffer_;
  size_t buffer_limit_ = kMinBuffer;
};

}  // namespace

KeyTally::KeyTally(Wanted wanted) {
  if (wanted == Wanted::kDistinct) {
    store_ = std::make_unique<PagedStore<Bitmap>>(wanted);
  } else {
    store_ = std::make_unique<PagedStore<TwoBitMap>>(wanted);
  }
}

KeyTally::~KeyTally() = default;

absl::Status KeyTally::Add(absl::Span<const RowKey> keys) {
  const auto bad = std::ranges::find_if(keys, [](RowKey key) { return key > kMaxRowKey; });
  if (bad != keys.end()) return CheckRange({*bad, *bad});
  store_->Add(keys);
  return absl::OkStatus();
}

RowSet KeyTally::Finish() { return store_->Finish(); }

}  // namespace tickset
