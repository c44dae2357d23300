#include "sched/ledger.h"

#include <algorithm>
#include <bit>
#include <span>

namespace berth {
namespace {

/// Adds to `used` the lowest `count` numbers from `first` on that it lacks, and returns them.
IndexSet take_lowest(IndexSet& used, std::uint32_t first, std::int64_t count) {
    IndexSet taken;
    for (std::uint32_t number = first; count > 0; ++number) {
        if (used.contains(number)) continue;
        taken.insert(number);
        --count;
    }
    used = used | taken;
    return taken;
}

/// Leaves out those that the node no longer has.
void mark(std::span<std::uint64_t> bitmap, const IndexSet& numbers, bool is_used) {
    for (const IndexSet::Run run : numbers.runs()) {
        for (std::uint32_t number = run.first; number <= run.last && number / 64 < bitmap.size();) {
            const std::uint32_t count = run.step == 1 ? std::min(64 - number % 64, run.last - number + 1) : 1;
            const std::uint64_t bits = ~std::uint64_t{0} >> (64 - count) << (number % 64);
            bitmap[number / 64] = is_used ? bitmap[number / 64] | bits : bitmap[number / 64] & ~bits;
            number += count * run.step;
        }
    }
}

/// The same as the other, a word at a time: a simulated machine may be one node of 100,000 CPUs.
IndexSet take_lowest(std::span<std::uint64_t> bitmap, std::int64_t count) {
    IndexSet taken;
    const auto next_with_room = [&](auto from) {
        return std::find_if(from, bitmap.end(), [](std::uint64_t used) { return ~used != 0; });
    };
    for (auto place = bitmap.begin(); count > 0 && (place = next_with_room(place)) != bitmap.end();) {
        const std::uint32_t word = place - bitmap.begin();
        for (std::uint64_t& used = *place; count > 0 && ~used != 0;) {
            const int first = std::countr_one(used);
            const int length = static_cast<int>(std::min<std::int64_t>(std::countr_one(~used >> first), count));
            used |= ~std::uint64_t{0} >> (64 - length) << first;
            taken.append({word * 64 + first, word * 64 + first + length - 1});
            count -= length;
        }
    }
    return taken;
}

std::optional<std::size_t> kind_of(const Gres& gres, const Node& node) {
    const auto same = std::ranges::find_if(
        node.gres, [&](const NodeGres& each) { return each.gres.name == gres.name && each.gres.type == gres.type; });
    if (same == node.gres.end()) return std::nullopt;
    return same - node.gres.begin();
}

std::uint32_t first_number(const Node& node, std::size_t kind) {
    std::uint32_t first = 0;
    for (std::size_t earlier = 0; earlier < kind; ++earlier) {
        if (node.gres[earlier].gres.name == node.gres[kind].gres.name) first += node.gres[earlier].gres.count;
    }
    return first;
}

}  // namespace

Ledger::Ledger(const Site& site) : site_{site} {
    nodes_.reserve(site.nodes.size());
    for (const Node& node : site.nodes) nodes_.push_back({std::vector<std::uint64_t>((node.cpus + 63) / 64)});
}

NodeShare Ledger::take(const Grant& grant) {
    const Node& node = site_[grant.node];
    InUse& in_use = nodes_[std::to_underlying(grant.node)];
    NodeShare share{node.name, grant.tasks, take_lowest(in_use.cpus, grant.amounts.cpus), grant.amounts.memory};
    for (std::size_t kind = 0; kind < node.gres.size(); ++kind) {
        const std::int64_t count = grant.amounts.gres[kind];
        if (count == 0) continue;
        GresUse& use = share.gres.emplace_back(node.gres[kind].gres);
        use.gres.count = count;
        if (node.gres[kind].numbered) use.numbers = take_lowest(in_use.devices[kind], first_number(node, kind), count);
    }
    return share;
}

std::optional<Grant> Ledger::take_again(const NodeShare& share) {
    const auto node = site_.find_node(share.node);
    if (!node) return std::nullopt;
    InUse& in_use = nodes_[std::to_underlying(*node)];
    mark(in_use.cpus, share.cpus, true);
    Grant grant{*node, share.tasks, {share.cpus.size(), share.memory}};
    for (const GresUse& use : share.gres) {
        const auto kind = kind_of(use.gres, site_[*node]);
        if (!kind) continue;
        grant.amounts.gres[*kind] = use.gres.count;
        in_use.devices[*kind] = in_use.devices[*kind] | use.numbers;
    }
    return grant;
}

void Ledger::give_back(const NodeShare& share) {
    const auto node = site_.find_node(share.node);
    if (!node) return;
    InUse& in_use = nodes_[std::to_underlying(*node)];
    mark(in_use.cpus, share.cpus, false);
    for (const GresUse& use : share.gres) {
        if (const auto kind = kind_of(use.gres, site_[*node]))
            in_use.devices[*kind] = in_use.devices[*kind] - use.numbers;
    }
}

}  // namespace berth
