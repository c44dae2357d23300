#include "sched/share_tree.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace berth {
namespace {

double part(double some, double all) { return all > 0 ? some / all : 0; }

}  // namespace

ShareTree::ShareTree(const Directory& directory) {
    std::map<std::string_view, std::vector<const std::string*>> children;
    for (const auto& [name, account] : directory.accounts) children[account.parent].push_back(&name);
    nodes_.reserve(directory.associations.size());

    std::vector<std::pair<const std::string*, std::uint32_t>> to_add{{children.at("").front(), 0}};
    while (!to_add.empty()) {
        const auto [account, parent] = to_add.back();
        to_add.pop_back();
        const auto place = static_cast<std::uint32_t>(nodes_.size());
        auto each = directory.associations.lower_bound({*account});
        for (; each != directory.associations.end() && each->first.account == *account; ++each)
            add(each->second, each->first.user.empty() ? parent : place);
        for (const std::string* const child : std::views::reverse(children[*account]))
            to_add.emplace_back(child, place);
    }
}

void ShareTree::add(const Association& association, std::uint32_t parent) {
    const auto place = static_cast<std::uint32_t>(nodes_.size());
    Node& node = nodes_.emplace_back(&association);
    places_.emplace(association.id, place);
    if (place == 0) return;
    node.depth = nodes_[parent].depth + 1;
    node.parent = parent;
    node.sharer = nodes_[parent].borrows_shares() ? nodes_[parent].sharer : parent;
    if (node.is_user()) ++users_;
    if (node.is_user() || !node.borrows_shares()) nodes_[node.sharer].members.push_back(place);
    if (!node.borrows_shares()) nodes_[node.sharer].member_shares += association.shares;
}

void ShareTree::compute(const UsageBook& usage, const PriorityPolicy& policy, Time now) {
    for (Node& node : nodes_) node.usage = usage.billed(node.association->id, now);
    for (std::size_t place = nodes_.size() - 1; place > 0; --place)
        nodes_[nodes_[place].parent].usage += nodes_[place].usage;
    nodes_.front().effective_usage = 1;
    if (policy.classic_fair_share) return weigh_classically(std::max(1U, policy.dampening));

    weigh_levels();
    Ranking ranking{users_, users_};
    rank(nodes_.front().members, false, ranking);
}

double ShareTree::factor_of(std::uint32_t association) const {
    const auto place = places_.find(association);
    return place == places_.end() ? 0 : nodes_[place->second].factor;
}

void ShareTree::weigh_levels() {
    for (Node& node : nodes_ | std::views::drop(1)) {
        const Node& sharer = nodes_[node.sharer];
        node.normal_shares =
            node.borrows_shares() ? sharer.normal_shares : part(node.association->shares, sharer.member_shares);
        node.effective_usage = part(node.usage, sharer.usage);
        if (node.association->shares == 0)
            node.level = 0;
        else if (node.borrows_shares() || node.effective_usage == 0)
            node.level = std::numeric_limits<double>::infinity();
        else
            node.level = node.normal_shares / node.effective_usage;
    }
}

// Users that tie share a rank. Accounts that tie are ranked as one, and their best user shares the
// rank of any users that tie with them.
void ShareTree::rank(std::vector<std::uint32_t> siblings, bool ties_with_last, Ranking& ranking) {
    std::ranges::sort(siblings, std::greater{},
                      [&](std::uint32_t place) { return std::pair{nodes_[place].level, nodes_[place].is_user()}; });
    for (auto next = siblings.begin(); next != siblings.end();) {
        Node& node = nodes_[*next];
        const bool ties = next == siblings.begin() ? ties_with_last : nodes_[*(next - 1)].level == node.level;
        if (node.is_user()) {
            if (!ties) ranking.rank = ranking.unranked;
            node.factor = static_cast<double>(ranking.rank) / static_cast<double>(users_);
            --ranking.unranked;
            ++next;
            continue;
        }
        std::vector<std::uint32_t> members;
        for (; next != siblings.end() && nodes_[*next].level == node.level; ++next)
            members.insert(members.end(), nodes_[*next].members.begin(), nodes_[*next].members.end());
        rank(std::move(members), ties, ranking);
    }
}

void ShareTree::weigh_classically(double dampening) {
    const double all_usage = nodes_.front().usage;
    nodes_.front().normal_shares = 1;
    for (Node& node : nodes_ | std::views::drop(1)) {
        const Node& sharer = nodes_[node.sharer];
        const double of_sharer = node.borrows_shares() ? 1 : part(node.association->shares, sharer.member_shares);
        const double own = part(node.usage, all_usage);
        node.normal_shares = sharer.normal_shares * of_sharer;
        node.effective_usage = node.sharer == 0 ? own : own + (sharer.effective_usage - own) * of_sharer;
    }
    for (Node& node : nodes_)
        node.factor = node.normal_shares > 0 ? std::exp2(-node.effective_usage / node.normal_shares / dampening) : 0;
}

}  // namespace berth
