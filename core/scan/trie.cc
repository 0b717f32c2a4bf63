#include "core/scan/trie.h"

#include <algorithm>
#include <array>

#include "core/kernels/dispatch.h"

// The trie is written in one pass, each node after its children, and is read
// from its end. In the order of reading, it is a byte with
//
//   unused bits before the root (3)   bits of a leaf (3)   has filled gaps (1)
//
// from its lowest bit up, and then the root. A node is one of
//
//   0   the leaf's bits
//   1   common bits + 1, in Elias gamma code   the kept ones
//       whether the gap between the children is filled, if any gap is
//       the size of the right child, if the children are large
//       right child   left child

namespace aleph::internal::scan {
namespace {

// Of the bits that an inner node's codes have in common, it keeps this many of
// the first, which do the job of a leaf's, and this many of the last.
constexpr uint32_t kFirstBits = kLeafBits;
constexpr uint32_t kLastBits = 5;
constexpr uint32_t kMostKeptBits = kFirstBits + kLastBits;

// To reach a left child, a query must pass the right one. If both together have
// fewer bits than this, some 20 leaves, it does so node by node.
constexpr int64_t kLargeChildren = 192;

uint32_t KeptBits(uint32_t common) { return std::min(common, kMostKeptBits); }

class TrieWriter {
 public:
  TrieWriter(uint32_t leaf_bits, bool has_filled, char* out)
      : leaf_bits_(leaf_bits), filled_bits_(has_filled ? 1 : 0), out_(out) {}

  uint32_t Size() const { return size_; }

  // The node's own bits begin at `depth`.
  void AddLeaf(const Code& code, uint32_t depth) {
    Append(code.Bits(depth, leaf_bits_), 1 + leaf_bits_);
  }

  // Its children begin at `left` and `right`, and differ in the bit `split`.
  void AddInner(const Code& code, uint32_t depth, uint32_t split, bool filled,
                uint32_t left, uint32_t right) {
    if (const uint32_t children = size_ - left; children >= kLargeChildren) {
      // The reader takes the width from the children and this field together.
      Append(size_ - right, BitWidth(children + BitWidth(children)));
    }
    const uint32_t common = split - depth;
    const uint32_t kept = KeptBits(common);
    const uint64_t bits = common == kept
                              ? code.Bits(depth, kept)
                              : code.Bits(depth, kFirstBits) << kLastBits |
                                    code.Bits(split - kLastBits, kLastBits);
    const uint32_t gamma_bits = 2 * BitWidth(common + 1) - 1;
    const uint64_t head = uint64_t{1} << gamma_bits | (common + 1);
    Append((head << kept | bits) << filled_bits_ | (filled ? 1 : 0),
           1 + gamma_bits + kept + filled_bits_);
  }

 private:
  void Append(uint64_t value, uint32_t bits) {
    pending_ |= value << size_ % 8;
    Put(out_ + size_ / 8, pending_);
    pending_ >>= (size_ % 8 + bits) / 8 * 8;
    size_ += bits;
  }

  const uint32_t leaf_bits_;
  const uint32_t filled_bits_;
  char* const out_;
  uint32_t size_ = 0;
  uint64_t pending_ = 0;  // The bits of the last, unfinished byte.
};

// A distinct code. `depth` is 1 more than the bits that it has in common with
// the previous one, and 0 at both ends of the list.
struct Branch {
  uint32_t code;
  uint16_t depth;
  bool filled;
};

// Consecutive counters leave a leaf no bits to keep.
uint32_t LeafBitsFor(const std::vector<Branch>& branches, uint32_t code_bits) {
  const size_t leaves = branches.size() - 1;
  size_t useful = 0;
  for (size_t i = 0; i < leaves; ++i) {
    const uint32_t depth = std::max(branches[i].depth, branches[i + 1].depth);
    useful += std::min(code_bits - depth, kLeafBits);
  }
  // Rounds up, unless only an eighth of the leaves would use the extra bit.
  return (8 * useful + 7 * leaves - 1) / (8 * leaves);
}

class TrieReader {
 public:
  TrieReader(std::string_view trie, const CodeRange& range)
      : bytes_(trie.data()),
        high_(range.high),
        // Only a filled gap can match a range between two adjacent codes. That
        // gap is next to `high`.
        between_(range.low.words > range.high.words),
        low_(between_ ? range.high : range.low),
        alike_(low_.CommonBits(high_)) {
    const auto last = static_cast<uint8_t>(trie.back());
    root_end_ = 8 * static_cast<int64_t>(trie.size() - 1) - (last & 7);
    leaf_bits_ = last >> 3 & 7;
    filled_bits_ = last >> 6 & 1;
  }

  bool MayMatch() const {
    return (!between_ || filled_bits_ != 0) &&
           Search<true, true>(Descend({0, root_end_}));
  }

 private:
  struct Node {
    int64_t begin;  // Not exact inside small children.
    int64_t end;
    uint32_t depth = 0;
    // Whether the gaps on either side of this subtree are filled.
    bool filled_before = false;
    bool filled_after = false;
  };

  // At least 57 bits that end at `end`, with the last one on top.
  ALEPH_INLINE uint64_t Peek(int64_t end) const {
    return Load<uint64_t>(bytes_ + (end + 7) / 8 - 8) << (-end & 7);
  }

  ALEPH_INLINE static uint64_t Take(uint64_t& word, uint32_t count) {
    const uint64_t top = word >> 1 >> (63 - count);
    word <<= count;
    return top;
  }

  // The bits of the gamma code that follows a node's first bit. The added bit
  // limits a damaged one to a length that Peek() covers.
  ALEPH_INLINE static uint32_t GammaBits(uint64_t word) {
    return 2 * __builtin_clzll(word << 1 | kTopBit >> 8) + 1;
  }

  // Returns where the small subtree that ends at `end` begins.
  ALEPH_INLINE int64_t Pass(int64_t end) const {
    for (int64_t open = 1; open != 0 && end > 0;) {
      const uint64_t word = Peek(end);
      const uint32_t gamma = GammaBits(word);
      const uint32_t common = (word << 1 >> (64 - gamma)) - 1;
      const int64_t inner = static_cast<int64_t>(word) >> 63;  // 0 or -1
      const int64_t inner_bits = gamma + KeptBits(common) + filled_bits_;
      end -= 1 + ((inner_bits & inner) | (leaf_bits_ & ~inner));
      open -= 2 * inner + 1;
    }
    return end;
  }

  // Passes an inner node whose remaining fields are in `word`, and returns
  // where its right child begins. Unless `needed`, that may be left inexact.
  ALEPH_INLINE int64_t Middle(Node& node, uint64_t word, bool needed) const {
    if (node.end - node.begin < kLargeChildren) {
      return needed ? Pass(node.end) : node.begin;
    }
    // Even the longest node leaves 27 bits in `word`, and a batch needs 19.
    const uint32_t width = BitWidth(node.end - node.begin);
    node.end -= width;
    return node.end - static_cast<int64_t>(Take(word, width));
  }

  // A shortcut for Search(). It follows the bits that both ends of the range
  // have in common, for as long as the nodes have them too.
  ALEPH_INLINE Node Descend(Node node) const {
    while (node.end > 0) {
      uint64_t word = Peek(node.end);
      const uint32_t gamma = GammaBits(word);
      if (Take(word, 1) == 0) break;
      const uint32_t common = Take(word, gamma) - 1;
      if (common > kMostKeptBits || node.depth + common >= alike_) break;
      const uint64_t own = low_.Bits(node.depth, common + 1);
      if (own >> 1 != Take(word, common)) break;
      const bool filled = Take(word, filled_bits_) != 0;
      node.end -= 1 + gamma + common + filled_bits_;
      node.depth += common + 1;
      const int64_t right = -static_cast<int64_t>(own & 1);
      const int64_t middle = Middle(node, word, right == 0);
      node.begin ^= (node.begin ^ middle) & right;
      node.end ^= (node.end ^ middle) & ~right;
      node.filled_before ^= (node.filled_before ^ filled) & right;
      node.filled_after ^= (node.filled_after ^ filled) & ~right;
    }
    return node;
  }

  // `kLow` means that the low end of the range has so far had the node's bits,
  // and so may lie inside it. Otherwise it lies before it. `kHigh` is alike.
  template <bool kLow, bool kHigh>
  bool Search(Node node) const {
    bool low = kLow;
    bool high = kHigh;
    // Compares kept bits with both ends. Returns true if that gives `answer`.
    bool answer = true;
    const auto decides = [&](uint32_t first, uint32_t count, uint64_t bits) {
      if (kHigh && high) {
        const uint64_t own = high_.Bits(first, count);
        if (own < bits) answer = node.filled_before;
        if (own < bits) return true;
        high = own == bits;
      }
      if (kLow && low) {
        const uint64_t own = low_.Bits(first, count);
        if (own > bits) answer = node.filled_after;
        if (own > bits) return true;
        low = own == bits;
      }
      return !low && !high;
    };

    while (node.end > 0) {
      uint64_t word = Peek(node.end);
      const uint32_t gamma = GammaBits(word);
      if (Take(word, 1) == 0) {
        decides(node.depth, leaf_bits_, Take(word, leaf_bits_));
        return answer;
      }
      const uint32_t common = Take(word, gamma) - 1;
      if (common >= Code::kBits - node.depth) return true;
      const uint32_t split = node.depth + common;
      const uint32_t kept = KeptBits(common);
      if (common == kept) {
        if (decides(node.depth, kept, Take(word, kept))) return answer;
      } else {
        if (decides(node.depth, kFirstBits, Take(word, kFirstBits))) {
          return answer;
        }
        // If the dropped bits are not those of the range, it lies beside this
        // subtree. So go on only if that would give no match either.
        if (!low || !high || alike_ < split - kLastBits || node.filled_before ||
            node.filled_after) {
          return true;
        }
        if (decides(split - kLastBits, kLastBits, Take(word, kLastBits))) {
          return answer;
        }
      }
      const bool filled = Take(word, filled_bits_) != 0;
      node.end -= 1 + gamma + kept + filled_bits_;
      node.depth = split + 1;

      const bool to_left = !low || low_.Bits(split, 1) == 0;
      const bool to_right = !high || high_.Bits(split, 1) == 1;
      // Unless both ends are here, one child lies wholly inside the range.
      if (to_left && to_right && (filled || !low || !high)) return true;
      const int64_t middle = Middle(node, word, to_left);
      const Node left{node.begin, middle, node.depth, node.filled_before,
                      filled};
      const Node right{middle, node.end, node.depth, filled, node.filled_after};
      if constexpr (kLow && kHigh) {
        if (to_left && to_right) {
          return Search<true, false>(left) || Search<false, true>(right);
        }
      }
      node = to_left ? left : right;
    }
    return true;
  }

  const char* const bytes_;
  const Code& high_;
  const bool between_;
  const Code& low_;
  const uint32_t alike_;  // The first bits that both ends have in common.
  int64_t root_end_;
  uint32_t leaf_bits_;
  uint32_t filled_bits_;
};

// This uses no operation of the kernel, but is faster with its instructions for
// shifting and counting bits.
struct SearchTrie {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(std::string_view trie, const CodeRange* range) {
    return TrieReader(trie, *range).MayMatch();
  }
};

}  // namespace

void WriteTrie(const std::vector<Code>& codes, uint32_t code_bits,
               const std::vector<uint8_t>& filled, std::string& out) {
  std::vector<Branch> branches(codes.size() + 1);
  size_t leaves = 1;
  for (uint32_t i = 1; i < codes.size(); ++i) {
    const uint32_t common = codes[i].CommonBits(codes[i - 1]);
    if (common == Code::kBits) continue;
    branches[leaves++] = {i, static_cast<uint16_t>(common + 1),
                          !filled.empty() && filled[i] != 0};
  }
  branches.resize(leaves + 1);
  const uint32_t leaf_bits = LeafBitsFor(branches, code_bits);

  // A leaf and an inner node take under 8 bytes, and Append() writes 8 at once.
  const size_t start = out.size();
  out.resize(start + 8 * (leaves + 1));
  TrieWriter writer(leaf_bits, !filled.empty(), out.data() + start);
  // The inner nodes whose left child has been written, from the root down. The
  // first is a placeholder.
  struct Open {
    uint32_t depth;  // That of its children.
    uint32_t left;
    uint32_t right;
    bool filled;
  };
  std::array<Open, Code::kBits + 2> open;
  open[0] = {};
  size_t top = 0;
  for (size_t i = 0; i < leaves; ++i) {
    const Code& code = codes[branches[i].code];
    const uint32_t next = branches[i + 1].depth;
    uint32_t begin = writer.Size();
    writer.AddLeaf(code, std::max(open[top].depth, next));
    for (; open[top].depth > next; --top) {
      const Open& node = open[top];
      writer.AddInner(code, std::max(open[top - 1].depth, next), node.depth - 1,
                      node.filled, node.left, node.right);
      begin = node.left;
    }
    open[++top] = {next, begin, writer.Size(), branches[i + 1].filled};
  }
  out.resize(start + CeilDiv(writer.Size(), 8));
  out += static_cast<char>(-writer.Size() % 8 | leaf_bits << 3 |
                           (filled.empty() ? 0 : 1) << 6);
}

bool TrieMayMatch(std::string_view trie, const CodeRange& range) {
  return trie.empty() || Dispatch<SearchTrie>()(trie, &range);
}

}  // namespace aleph::internal::scan
