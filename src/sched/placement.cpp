#include "sched/placement.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "base/invariant.h"
#include "base/text.h"
#include "sched/locality.h"
#include "sched/tally.h"

namespace berth {
namespace {

struct Candidate {
    NodeIndex node{};
    Portion room;
    std::int64_t free_cpus = 0;
};

using Candidates = absl::InlinedVector<Candidate, 4>;

/// Is offered nodes, the best first, and keeps those that the job needs.
class Chooser {
public:
    explicit Chooser(const Shape& shape)
        : want_{Want::all_of(shape)}, may_forgo_{shape.wants_most_nodes ? shape.max_nodes - shape.min_nodes : 0} {
        want_.min_nodes += may_forgo_;
    }

    /// A node that the job must have.
    void pin(const Candidate& candidate) {
        chosen_.push_back(candidate);
        want_.found(candidate.room);
    }

    void offer(const Candidate& candidate) {
        offered_.push_back(candidate);
        tally_.add(candidate.room);
    }

    bool has_enough() const { return tally_.covers(want_); }
    bool is_full() const { return want_.max_nodes <= 0; }

    std::optional<Candidates> finish() && {
        const std::int64_t missing = want_.min_nodes - std::ssize(offered_);
        want_.min_nodes -= std::clamp<std::int64_t>(missing, 0, may_forgo_);
        if (!has_enough()) return std::nullopt;
        for (const Candidate& candidate : std::views::reverse(offered_)) {
            tally_.remove(candidate.room);
            if (has_enough()) continue;
            tally_.add(candidate.room);
            chosen_.push_back(candidate);
        }
        return std::move(chosen_);
    }

private:
    Want want_;
    std::int64_t may_forgo_;  // Nodes of a range that the job takes only if they are there.
    Candidates chosen_;
    Candidates offered_;
    Tally tally_;
};

/// Gives each seat of a constraint's quotas a node of its own, moving earlier seats where that helps.
class QuotaSeating {
public:
    QuotaSeating(const Shape& shape, std::span<const Candidate> candidates)
        : quotas_{shape.quotas}, candidates_{candidates}, seats_(candidates.size()), searched_(quotas_.size()) {}

    bool fill() {
        for (std::size_t quota = 0; quota < quotas_.size(); ++quota) {
            for (std::uint32_t seat = 0; seat < quotas_[quota].count; ++seat) {
                std::vector<bool> visited(quotas_.size());
                if (!seat_one(quota, visited)) return false;
            }
        }
        return true;
    }

    bool is_seated(std::size_t candidate) const { return seats_[candidate].has_value(); }

private:
    bool seat_one(std::size_t quota, std::vector<bool>& visited) {
        visited[quota] = true;
        const auto suits = [&](std::size_t place) { return quotas_[quota].nodes.contains(candidates_[place].node); };
        for (std::size_t& place = searched_[quota]; place < candidates_.size(); ++place) {
            if (seats_[place] || !suits(place)) continue;
            seats_[place] = quota;
            return true;
        }
        for (std::size_t place = 0; place < candidates_.size(); ++place) {
            if (!suits(place) || visited[*seats_[place]] || !seat_one(*seats_[place], visited)) continue;
            seats_[place] = quota;
            return true;
        }
        return false;
    }

    std::span<const Shape::Quota> quotas_;
    std::span<const Candidate> candidates_;
    std::vector<std::optional<std::size_t>> seats_;  // The quota that each candidate counts towards.
    std::vector<std::size_t> searched_;              // For each quota, no unseated candidate before this suits it.
};

/// `candidates` starts with the required nodes.
std::optional<Candidates> choose_from(const Shape& shape, const Candidates& candidates) {
    QuotaSeating seating{shape, candidates};
    if (!seating.fill()) return std::nullopt;
    const auto is_pinned = [&](std::size_t place) { return place < shape.required.size() || seating.is_seated(place); };

    Chooser chooser{shape};
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (is_pinned(place)) chooser.pin(candidates[place]);
    }
    for (std::size_t place = 0; place < candidates.size() && !chooser.has_enough(); ++place) {
        if (!is_pinned(place)) chooser.offer(candidates[place]);
    }
    return std::move(chooser).finish();
}

std::optional<Candidates> choose_neighbours(const Shape& shape, Candidates candidates) {
    std::ranges::sort(candidates, {}, &Candidate::node);
    const auto follows = [&](std::size_t place) {
        return std::to_underlying(candidates[place].node) == std::to_underlying(candidates[place - 1].node) + 1;
    };
    for (std::size_t first = 0; first < candidates.size(); ++first) {
        if (!shape.required.empty() && candidates[first].node > shape.required.front()) break;
        Chooser chooser{shape};
        std::size_t next = first;
        const auto has_required = [&] {
            return shape.required.empty() || candidates[next - 1].node >= shape.required.back();
        };
        do {
            chooser.pin(candidates[next++]);
        } while (!(chooser.has_enough() && has_required()) && !chooser.is_full() && next < candidates.size() &&
                 follows(next));

        const bool ran_out = !chooser.is_full();
        if (auto chosen = std::move(chooser).finish(); chosen && has_required()) return chosen;
        if (ran_out) first = next - 1;  // A later start among these neighbours would have even less.
    }
    return std::nullopt;
}

/// Raises one part of each portion towards its node's room, until `total` is dealt.
void deal(std::int64_t Portion::* part, std::int64_t total, bool evenly, const Candidates& nodes,
          std::span<Portion> portions) {
    for (const Portion& portion : portions) total -= portion.*part;
    while (total > 0) {
        const std::int64_t step = evenly ? std::max<std::int64_t>(1, total / std::ssize(nodes)) : total;
        for (std::size_t place = 0; place < nodes.size(); ++place) {
            const std::int64_t more = std::min({step, total, nodes[place].room.*part - portions[place].*part});
            portions[place].*part += more;
            total -= more;
        }
    }
}

class Search {
public:
    Search(const Shape& shape, const Inventory& inventory, const NodeSet& among, const FreeAmounts& free)
        : shape_{shape}, inventory_{inventory}, among_{among}, free_{free} {}

    std::optional<Placement> within(const NodeSet& allowed) const {
        Candidates required;
        for (const NodeIndex node : shape_.required) {
            if (!allowed.contains(node) || !among_.contains(node)) return std::nullopt;
            if (required.emplace_back(examine(node)).room.tasks == 0) return std::nullopt;
        }
        const bool compares_all = shape_.contiguous || shape_.least_loaded || !shape_.quotas.empty();
        auto chosen = compares_all ? choose_among_all(std::move(required), allowed) : choose_first(required, allowed);
        if (!chosen) return std::nullopt;
        std::ranges::sort(*chosen, {}, &Candidate::node);
        return share_out(*chosen);
    }

private:
    Candidate examine(NodeIndex node) const {
        const Amounts free = free_(node);
        return {node, room_for(shape_, inventory_, node, free), free.cpus};
    }

    /// Gives `take` each node with room that is not required, until it returns true.
    template <class Take>
    void scan(const NodeSet& allowed, Take take) const {
        const auto visit = [&](NodeIndex node) {
            if (std::ranges::binary_search(shape_.required, node)) return false;
            const Candidate candidate = examine(node);
            return candidate.room.tasks > 0 && take(candidate);
        };
        for (const NodeRange range : inventory_.by_preference()) {
            if (allowed.any_shared(among_, range, visit)) return;
        }
    }

    std::optional<Candidates> choose_first(const Candidates& required, const NodeSet& allowed) const {
        Chooser chooser{shape_};
        for (const Candidate& candidate : required) chooser.pin(candidate);
        if (!chooser.has_enough()) {
            scan(allowed, [&](const Candidate& candidate) {
                chooser.offer(candidate);
                return chooser.has_enough();
            });
        }
        return std::move(chooser).finish();
    }

    std::optional<Candidates> choose_among_all(Candidates candidates, const NodeSet& allowed) const {
        scan(allowed, [&](const Candidate& candidate) {
            candidates.push_back(candidate);
            return false;
        });
        if (shape_.contiguous) return choose_neighbours(shape_, std::move(candidates));

        const std::span others = std::span{candidates}.subspan(shape_.required.size());
        if (shape_.least_loaded) std::ranges::stable_sort(others, std::greater{}, &Candidate::free_cpus);
        if (auto chosen = choose_from(shape_, candidates); chosen || shape_.quotas.empty()) return chosen;
        // The quotas may have gone to nodes that are too small for the job's tasks.
        std::ranges::stable_sort(others, std::greater{}, &Candidate::room);
        return choose_from(shape_, candidates);
    }

    Placement share_out(const Candidates& nodes) const {
        absl::InlinedVector<Portion, 4> portions(nodes.size(),
                                                 Portion{shape_.min_gpus_per_node(), shape_.min_tasks_per_node});
        deal(&Portion::tasks, shape_.tasks, shape_.even, nodes, portions);
        deal(&Portion::gpus, shape_.pooled_gpus, true, nodes, portions);

        Placement placement;
        placement.reserve(nodes.size());
        for (std::size_t place = 0; place < nodes.size(); ++place) {
            const NodeIndex node = nodes[place].node;
            const auto need = need_of(shape_, portions[place], inventory_, node, free_(node));
            BERTH_ASSERT(need.has_value());
            placement.emplace_back(node, portions[place].tasks * shape_.task_multiplier, *need);
        }
        return placement;
    }

    const Shape& shape_;
    const Inventory& inventory_;
    const NodeSet& among_;
    const FreeAmounts& free_;
};

/// What a `Search` would find for the commonest kind of job, with a fifth of the work.
std::optional<Placement> place_on_first(const Shape& shape, const Inventory& inventory, const NodeSet& among,
                                        const FreeAmounts& free) {
    const std::uint32_t tasks = std::max(shape.tasks, shape.min_tasks_per_node);
    if (tasks > shape.max_tasks_per_node) return std::nullopt;
    std::optional<Placement> placement;
    const auto takes_it = [&](NodeIndex node) {
        const auto need = need_of(shape, {shape.pooled_gpus, tasks}, inventory, node, free(node));
        if (need) placement.emplace().emplace_back(node, tasks * shape.task_multiplier, *need);
        return need.has_value();
    };
    for (const NodeRange range : inventory.by_preference()) {
        if (shape.eligible->any_shared(among, range, takes_it)) break;
    }
    return placement;
}

}  // namespace

std::optional<Placement> place_anywhere(const Shape& shape, const Inventory& inventory, const NodeSet& among,
                                        const FreeAmounts& free) {
    if (shape.max_nodes == 1 && shape.required.empty() && !shape.least_loaded && shape.quotas.empty() &&
        shape.alternatives.empty() && !shape.contiguous)
        return place_on_first(shape, inventory, among, free);
    const Search search{shape, inventory, among, free};
    if (shape.alternatives.empty()) return search.within(*shape.eligible);
    for (const NodeSet& alternative : shape.alternatives) {
        if (auto placement = search.within(alternative)) return placement;
    }
    return std::nullopt;
}

std::optional<Placement> place(const Shape& shape, const Inventory& inventory, const NodeSet& among,
                               const FreeAmounts& free) {
    std::optional<Placement> loose = place_anywhere(shape, inventory, among, free);
    if (!loose || inventory.topology().empty()) return loose;
    return draw_together(std::move(*loose), shape, inventory, among, free);
}

std::optional<Placement> place_on_idle(const Shape& shape, const Inventory& inventory, const NodeSet& among) {
    return place(shape, inventory, among, [&](NodeIndex node) { return inventory.capacity(node); });
}

Tres tres_of(const Placement& placement, const Shape& shape, const Site& site) {
    Tres tres{.nodes = static_cast<std::uint32_t>(placement.size())};
    for (const auto& [index, tasks, amounts] : placement) {
        tres.cpus += amounts.cpus;
        tres.memory += amounts.memory;
        const std::vector<NodeGres>& kinds = site[index].gres;
        for (std::size_t kind = 0; kind < kinds.size(); ++kind)
            count_gres(tres, {kinds[kind].gres.name, kinds[kind].gres.type, amounts.gres[kind]}, site.tracked_gres);
    }
    complete_tres(tres, shape, site);
    return tres;
}

void complete_tres(Tres& tres, const Shape& shape, const Site& site) {
    for (const auto [licence, count] : shape.licences) {
        const std::string& name = site.licences[licence].name;
        const auto is_it = [&](const std::string& tracked) { return equals_ignoring_case(tracked, name); };
        if (std::ranges::any_of(site.tracked_licences, is_it)) tres.licences.emplace_back(name, count);
    }
    tres.billing = std::max(0.0, site.tariff_of(site[shape.partition]).price(tres));
}

}  // namespace berth
