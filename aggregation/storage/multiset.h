#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tickset/aggregation/column/column_source.h"
#include "tickset/aggregation/storage/small_bytes.h"

namespace tickset {

// What owns a `Key`, which is int64_t or std::string_view.
template <typename Key>
using OwnedKey = std::conditional_t<std::is_same_v<Key, std::string_view>, SmallBytes, Key>;

// An ordered multiset that also finds its n-th element: a B+ tree with a count beside each distinct
// key and each subtree. Everything is logarithmic, and a small set is one sorted array.
// Keys that it returns are valid until it changes.
template <typename Key>
class Multiset {
 public:
  uint64_t size() const { return size_; }
  uint64_t distinct() const { return distinct_; }
  bool empty() const { return size_ == 0; }

  void Add(Key key, uint64_t times = 1) {
    size_ += times;
    distinct_ += Add(root_, key, times);
    if (root_.entries.size() < kFull) return;
    Node top;
    top.entries.push_back({{}, size_});
    top.children.push_back(std::move(root_));
    Split(top, 0);
    root_ = std::move(top);
  }

  // False if it is not there.
  bool Remove(Key key) {
    const uint64_t count = Remove(root_, key);
    if (count == 0) return false;
    --size_;
    distinct_ -= count == 1;
    if (root_.children.size() == 1) root_ = Node(std::move(root_.children[0]));
    if (root_.entries.size() < root_.entries.capacity() / 8) root_.entries.shrink_to_fit();
    return true;
  }

  // These three need the element to be there.
  Key least() const {
    return Outermost([](const auto& list) -> auto& { return list.front(); });
  }
  Key greatest() const {
    return Outermost([](const auto& list) -> auto& { return list.back(); });
  }
  Key Select(uint64_t rank) const {
    uint64_t total = size_;
    for (const Node* node = &root_;;) {
      if (node->children.empty() && total == node->entries.size()) return node->entries[rank].key;
      const size_t index = SearchRank(*node, rank);
      if (node->children.empty()) return node->entries[index].key;
      total = node->entries[index].count;
      node = &node->children[index];
    }
  }

  // Calls `visit(key, count)` for each distinct key, in order.
  template <typename Visitor>
  void ForEach(Visitor&& visit) const {
    ForEach(root_, visit);
  }

  // Each starts to load, for up to kChunkRows sets at once, the nodes that `set_at(i)` will read to
  // find a key or a rank. One set at a time, every level of every tree would be a wait for memory.
  template <typename SetAt, typename KeyAt>
  static void PrefetchKeys(size_t count, SetAt set_at, KeyAt key_at) {
    Descend(count, set_at, [&](const Node& node, size_t i) { return Search(node, key_at(i)); });
  }
  template <typename SetAt>
  static void PrefetchQuantiles(size_t count, SetAt set_at, double fraction) {
    uint64_t ranks[kChunkRows];
    for (size_t i = 0; i < count; ++i) {
      ranks[i] = static_cast<uint64_t>((static_cast<double>(set_at(i).size() | 1) - 1) * fraction);
    }
    Descend(count, set_at, [&](const Node& node, size_t i) { return SearchRank(node, ranks[i]); });
  }

  size_t HeapBytes() const { return HeapBytes(root_); }

 private:
  static constexpr size_t kFull = 32;
  static constexpr size_t kSparse = kFull / 4;

  // In a branch, the key is above all under the earlier children and the count is the child's size.
  struct Entry {
    OwnedKey<Key> key;
    uint64_t count;
  };

  struct Node {
    std::vector<Entry> entries;
    std::vector<Node> children;  // None in a leaf, or else one for each entry.
  };

  static bool IsAtMost(Key a, Key b) {
    // Sort keys of rows nearly always differ within 16 bytes, and that needs no call or branch.
    if constexpr (std::is_same_v<Key, std::string_view>) {
      const auto head = [](Key key) {
        return UInt128{__builtin_bswap64(LoadCell<uint64_t>(key.data(), 0))} << 64 |
               __builtin_bswap64(LoadCell<uint64_t>(key.data(), 1));
      };
      if (a.size() >= 16 && b.size() >= 16 && head(a) != head(b)) return head(a) < head(b);
    }
    return a <= b;
  }

  // The last entry whose key is at most `key`, or else the first, whose key it never reads.
  static size_t Search(const Node& node, Key key) {
    size_t index = 0;
    for (size_t size = node.entries.size(); size > 1; size -= size / 2) {
      index += size / 2 & -size_t{IsAtMost(node.entries[index + size / 2].key, key)};
    }
    return index;
  }

  // The entry that has the element of this rank, which becomes its rank within that entry.
  static size_t SearchRank(const Node& node, uint64_t& rank) {
    size_t index = 0;
    while (index + 1 < node.entries.size() && rank >= node.entries[index].count) {
      rank -= node.entries[index++].count;
    }
    return index;
  }

  template <typename SetAt, typename Choose>
  static void Descend(size_t count, SetAt set_at, Choose choose) {
    std::pair<const Node*, size_t> paths[kChunkRows];
    for (size_t i = 0; i < count; ++i) paths[i] = {&set_at(i).root_, i};
    while (count > 0) {
      size_t branches = 0;
      for (size_t i = 0; i < count; ++i) {
        const Node& node = *paths[i].first;
        const auto* bytes = reinterpret_cast<const char*>(node.entries.data());
        // A fixed number of them, since a loop of varying length would be mispredicted.
        const size_t size = node.entries.size() * sizeof(Entry);
        for (size_t at = 0; at <= kFull * sizeof(Entry); at += 64)
          __builtin_prefetch(bytes + std::min(at, size));
        paths[branches] = paths[i];
        branches += !node.children.empty();
      }
      count = branches;
      for (auto& [node, i] : absl::MakeSpan(paths, count)) {
        node = &node->children[choose(*node, i)];
        __builtin_prefetch(node);
        __builtin_prefetch(&node->children);
      }
    }
  }

  // Returns whether the key is new.
  static bool Add(Node& node, Key key, uint64_t times) {
    size_t index = Search(node, key);
    if (!node.children.empty()) {
      node.entries[index].count += times;
      const bool is_new = Add(node.children[index], key, times);
      if (node.children[index].entries.size() >= kFull) Split(node, index);
      return is_new;
    }
    if (!node.entries.empty() && Key(node.entries[index].key) == key) {
      node.entries[index].count += times;
      return false;
    }
    index += !node.entries.empty() && Key(node.entries[index].key) < key;
    node.entries.insert(node.entries.begin() + index, {OwnedKey<Key>(key), times});
    return true;
  }

  // Returns how many times the key was there.
  static uint64_t Remove(Node& node, Key key) {
    if (node.entries.empty()) return 0;
    const size_t index = Search(node, key);
    Entry& entry = node.entries[index];
    if (node.children.empty()) {
      if (Key(entry.key) != key) return 0;
      const uint64_t count = entry.count--;
      if (count == 1) node.entries.erase(node.entries.begin() + index);
      return count;
    }
    const uint64_t count = Remove(node.children[index], key);
    entry.count -= count != 0;
    if (node.children[index].entries.size() < kSparse) Merge(node, index - (index > 0));
    return count;
  }

  template <typename T>
  static void MoveTail(std::vector<T>& from, size_t first, std::vector<T>& to) {
    if (from.empty()) return;
    to.reserve(std::max(kFull, to.size() + from.size() - first));
    to.insert(to.end(), std::move_iterator(from.begin() + first), std::move_iterator(from.end()));
    from.erase(from.begin() + first, from.end());
  }

  static void Split(Node& parent, size_t index) {
    Node& left = parent.children[index];
    Node right;
    const size_t half = left.entries.size() / 2;
    MoveTail(left.entries, half, right.entries);
    MoveTail(left.children, half, right.children);
    uint64_t moved = 0;
    for (const Entry& entry : right.entries) moved += entry.count;
    parent.entries[index].count -= moved;
    parent.entries.insert(parent.entries.begin() + index + 1, {right.entries[0].key, moved});
    parent.children.insert(parent.children.begin() + index + 1, std::move(right));
  }

  static void Merge(Node& parent, size_t index) {
    Node& left = parent.children[index];
    MoveTail(parent.children[index + 1].entries, 0, left.entries);
    MoveTail(parent.children[index + 1].children, 0, left.children);
    parent.entries[index].count += parent.entries[index + 1].count;
    parent.entries.erase(parent.entries.begin() + index + 1);
    parent.children.erase(parent.children.begin() + index + 1);
    if (left.entries.size() >= kFull - kSparse / 2) Split(parent, index);
  }

  template <typename End>
  Key Outermost(End end) const {
    const Node* node = &root_;
    while (!node->children.empty()) node = &end(node->children);
    return end(node->entries).key;
  }

  template <typename Visitor>
  static void ForEach(const Node& node, Visitor& visit) {
    for (const Node& child : node.children) ForEach(child, visit);
    if (!node.children.empty()) return;
    for (const Entry& entry : node.entries) visit(Key(entry.key), entry.count);
  }

  static size_t HeapBytes(const Node& node) {
    size_t bytes =
        node.entries.capacity() * sizeof(Entry) + node.children.capacity() * sizeof(Node);
    for (const Node& child : node.children) bytes += HeapBytes(child);
    if constexpr (!std::is_same_v<OwnedKey<Key>, Key>) {
      for (const Entry& entry : node.entries) bytes += entry.key.HeapBytes();
    }
    return bytes;
  }

  Node root_;
  uint64_t size_ = 0;
  uint64_t distinct_ = 0;
};

}  // namespace tickset
