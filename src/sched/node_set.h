/// A set of a site's nodes, as a bitmap.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/ids.h"

namespace berth {

/// The nodes from `first` up to, but not including, `last`.
struct NodeRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
};

class NodeSet {
public:
    NodeSet() = default;
    /// Empty, for a site of so many nodes.
    explicit NodeSet(std::size_t site_nodes) : words_((site_nodes + 63) / 64) {}

    bool contains(NodeIndex node) const { return (words_[word_of(node)] & bit_of(node)) != 0; }
    void insert(NodeIndex node) { words_[word_of(node)] |= bit_of(node); }
    void insert(NodeRange range) {
        for (std::uint32_t node = range.first; node < range.last;) {
            const std::uint32_t count = std::min(64 - node % 64, range.last - node);
            words_[node / 64] |= ~std::uint64_t{0} >> (64 - count) << (node % 64);
            node += count;
        }
    }
    void set(NodeIndex node, bool is_member) {
        words_[word_of(node)] = (words_[word_of(node)] & ~bit_of(node)) | (is_member ? bit_of(node) : 0);
    }
    void clear() { std::ranges::fill(words_, 0); }

    NodeSet& operator&=(const NodeSet& other) { return combine(other, std::bit_and{}); }
    NodeSet& operator|=(const NodeSet& other) { return combine(other, std::bit_or{}); }
    NodeSet& operator-=(const NodeSet& other) {
        return combine(other, [](std::uint64_t own, std::uint64_t others) { return own & ~others; });
    }
    friend NodeSet operator&(NodeSet a, const NodeSet& b) { return std::move(a &= b); }

    bool meets(const NodeSet& other) const {
        return any_shared(other, [](NodeIndex /*node*/) { return true; });
    }

    bool meets(NodeRange range) const {
        return any_shared(*this, range, [](NodeIndex /*node*/) { return true; });
    }

    std::uint32_t size() const {
        std::uint32_t count = 0;
        for (const std::uint64_t word : words_) count += std::popcount(word);
        return count;
    }

    /// Whether `test` holds for some node of `range` that is in both sets. Tries them in order.
    template <class Test>
    bool any_shared(const NodeSet& other, NodeRange range, Test&& test) const {
        for (std::uint32_t base = range.first / 64 * 64; base < range.last; base += 64) {
            std::uint64_t word = words_[base / 64] & other.words_[base / 64];
            if (base < range.first) word &= ~std::uint64_t{0} << (range.first - base);
            for (; word != 0; word &= word - 1) {
                const std::uint32_t node = base + std::countr_zero(word);
                if (node >= range.last) return false;
                if (test(NodeIndex{node})) return true;
            }
        }
        return false;
    }

    template <class Test>
    bool any_shared(const NodeSet& other, Test&& test) const {
        return any_shared(other, {0, room()}, test);
    }

    std::optional<NodeIndex> first_after(NodeIndex node) const {
        std::optional<NodeIndex> found;
        any_shared(*this, {std::to_underlying(node) + 1, room()}, [&](NodeIndex each) {
            found = each;
            return true;
        });
        return found;
    }

    std::vector<NodeIndex> shared_with(const NodeSet& other) const {
        std::vector<NodeIndex> nodes;
        any_shared(other, [&](NodeIndex node) {
            nodes.push_back(node);
            return false;
        });
        return nodes;
    }

    std::vector<NodeIndex> to_vector() const { return shared_with(*this); }

    /// Equal for equal sets.
    std::string_view bytes() const {
        return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(std::uint64_t)};
    }

private:
    template <class Operation>
    NodeSet& combine(const NodeSet& other, Operation operation) {
        std::ranges::transform(words_, other.words_, words_.begin(), operation);
        return *this;
    }

    std::uint32_t room() const { return words_.size() * 64; }
    static std::size_t word_of(NodeIndex node) { return std::to_underlying(node) / 64; }
    static std::uint64_t bit_of(NodeIndex node) { return std::uint64_t{1} << (std::to_underlying(node) % 64); }

    std::vector<std::uint64_t> words_;
};

}  // namespace berth
