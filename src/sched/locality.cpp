#include "sched/locality.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "sched/tally.h"

namespace berth {
namespace {

/// A tally knows nothing of quotas or neighbours, so a choice that it makes may fail.
constexpr std::size_t most_choices_tried = 16;

std::size_t leaves_under(const Placement& placement, const Topology& topology) {
    std::set<std::uint32_t> leaves;
    for (const Grant& grant : placement) leaves.insert(topology.leaf_of(grant.node));
    return leaves.size();
}

struct Leaf {
    bool is_required = false;
    Portion total;
    std::vector<Portion> rooms;
    std::size_t last_needed = 0;  // How far down the order of preference the nodes go that would hold the job.
};

struct Choice {
    std::vector<std::uint32_t> leaves;
    std::uint32_t level = 0;
    std::size_t last_needed = 0;
};

std::vector<Leaf> survey(const Shape& shape, const Want& want, const Inventory& inventory, const NodeSet& among,
                         const FreeAmounts& free) {
    const Topology& topology = inventory.topology();
    std::vector<Leaf> leaves(topology.leaf_count());
    for (const NodeIndex node : shape.required) leaves[topology.leaf_of(node)].is_required = true;
    std::size_t seen = 0;
    for (const NodeRange range : inventory.by_preference()) {
        shape.eligible->any_shared(among, range, [&](NodeIndex node) {
            const Portion room = room_for(shape, inventory, node, free(node));
            if (room.tasks == 0) return false;
            Leaf& leaf = leaves[topology.leaf_of(node)];
            Want rest = want;
            rest.portion = {want.portion.gpus - leaf.total.gpus, want.portion.tasks - leaf.total.tasks};
            rest.min_nodes -= std::ssize(leaf.rooms);
            if (!rest.is_met()) leaf.last_needed = ++seen;
            leaf.total = {leaf.total.gpus + room.gpus, leaf.total.tasks + room.tasks};
            leaf.rooms.push_back(room);
            return false;
        });
    }
    return leaves;
}

/// The fewest of a switch's leaves that seem to have room, if all of them together do.
std::optional<Choice> choose_under(const Topology::Branch& branch, const std::vector<Leaf>& leaves, const Want& want,
                                   std::ptrdiff_t required) {
    Choice choice{branch.leaves, branch.level};
    std::ranges::stable_sort(choice.leaves, std::greater{}, [&](std::uint32_t leaf) {
        return std::pair{leaves[leaf].is_required, leaves[leaf].total};
    });
    Tally tally;
    for (std::size_t taken = 0; taken < choice.leaves.size(); ++taken) {
        const Leaf& leaf = leaves[choice.leaves[taken]];
        for (const Portion room : leaf.rooms) tally.add(room);
        choice.last_needed = std::max(choice.last_needed, leaf.last_needed);
        if (leaf.is_required) --required;
        if (required > 0 || !tally.covers(want)) continue;
        choice.leaves.resize(taken + 1);
        return choice;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Placement> draw_together(Placement loose, const Shape& shape, const Inventory& inventory,
                                       const NodeSet& among, const FreeAmounts& free) {
    const Topology& topology = inventory.topology();
    if (leaves_under(loose, topology) == 1) return loose;
    const std::size_t most_leaves = shape.max_switches > 0 ? shape.max_switches : topology.leaf_count();
    const auto place_under = [&](const std::vector<std::uint32_t>& some) {
        NodeSet nodes = inventory.no_nodes();
        for (const std::uint32_t leaf : some) nodes |= topology.nodes_of(leaf);
        auto placement = place_anywhere(shape, inventory, nodes &= among, free);
        return placement && leaves_under(*placement, topology) <= most_leaves ? placement : std::nullopt;
    };

    Want want = Want::all_of(shape);
    if (shape.wants_most_nodes) want.min_nodes = std::ssize(loose);
    const std::vector<Leaf> leaves = survey(shape, want, inventory, among, free);
    const std::ptrdiff_t required = std::ranges::count_if(leaves, &Leaf::is_required);
    std::vector<Choice> choices;
    for (const Topology::Branch& branch : topology.branches()) {
        auto choice = choose_under(branch, leaves, want, required);
        if (choice && choice->leaves.size() <= most_leaves) choices.push_back(std::move(*choice));
    }
    std::ranges::stable_sort(
        choices, {}, [](const Choice& each) { return std::tuple{each.leaves.size(), each.level, each.last_needed}; });
    for (const Choice& choice : choices | std::views::take(most_choices_tried)) {
        if (auto placement = place_under(choice.leaves)) return placement;
    }

    // A range of nodes can do with fewer, and a constraint may need leaves that the tally passed over.
    if (choices.empty() && !shape.wants_most_nodes) return std::nullopt;
    for (const Topology::Branch& branch : std::views::reverse(topology.branches())) {
        if (auto placement = place_under(branch.leaves)) return placement;
    }
    return std::nullopt;
}

}  // namespace berth
