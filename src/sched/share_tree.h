/// Fair share: turns the associations' shares and use into a factor from 0 to 1 for each user.
///
/// Under Fair Tree, siblings are ordered by their part of the shares over their part of the use, and
/// users are ranked by a walk of the tree in that order. So all of an account that is behind its
/// share goes ahead of all of a sibling that is not.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sched/usage_book.h"

namespace berth {

class ShareTree {
public:
    struct Node {
        const Association* association = nullptr;
        std::uint32_t depth = 0;
        std::uint32_t parent = 0;  // Places in `nodes`.
        std::uint32_t sharer = 0;  // The nearest above it that has shares of its own.
        std::vector<std::uint32_t>
            members;  // Those whose sharer it is, less the accounts that have no shares of their own.
        double member_shares = 0;

        double usage = 0;
        double normal_shares = 0;
        double effective_usage = 0;
        double level = 0;
        double factor = 0;

        bool is_user() const { return !association->user.empty(); }
        bool borrows_shares() const { return association->shares == shares_of_parent; }
    };

    /// The directory must outlive it, and not change.
    explicit ShareTree(const Directory& directory);

    void compute(const UsageBook& usage, const PriorityPolicy& policy, Time now);

    /// Depth first: an account, its users, then its accounts.
    std::span<const Node> nodes() const { return nodes_; }
    double factor_of(std::uint32_t association) const;

private:
    struct Ranking {
        std::size_t unranked = 0;
        std::size_t rank = 0;
    };

    void add(const Association& association, std::uint32_t parent);
    void weigh_levels();
    void rank(std::vector<std::uint32_t> siblings, bool ties_with_last, Ranking& ranking);
    void weigh_classically(double dampening);

    std::vector<Node> nodes_;
    std::unordered_map<std::uint32_t, std::uint32_t> places_;  // By id.
    std::size_t users_ = 0;
};

}  // namespace berth
