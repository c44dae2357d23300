#include "sched/step_layout.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "sched/node_fit.h"
#include "syntax/constraint.h"
#include "syntax/hostlist.h"

namespace berth {
namespace {

/// Slurm's MaxTasksPerNode, which bounds --overcommit.
constexpr std::int64_t most_tasks_per_node = 512;

/// What is free of one of the job's shares, and what the step puts there.
struct Room {
    const NodeShare* whole = nullptr;
    NodeShare free;
    bool is_required = false;
    std::int64_t capacity = 0;  // In tasks.
    IndexSet ranks;

    /// A job that holds no memory is on a site that does not count it.
    bool counts_memory() const { return whole->memory > Mebibytes{}; }
};

/// A request with its text parsed.
struct Needs {
    const StepRequest& request;
    const ResourceRequest& asked = request.resources;
    std::int64_t cpus_per_task = std::max(1U, asked.cpus_per_task.value_or(1));
    std::vector<std::string> required;
    std::vector<Gres> per_node;
    std::vector<Gres> per_task;
    std::vector<Gres> pooled;
    std::int64_t tasks = 0;           // Zero for `tasks_per_node` on each node.
    std::int64_t tasks_per_node = 0;  // Zero for no bound.
    std::int64_t min_nodes = 1;
    std::int64_t max_nodes = 1;

    /// A step gets all that its job has of each generic resource that it does not name.
    bool takes_all(const GresUse& use) const {
        const auto names_it = [&](const std::vector<Gres>& list) {
            return std::ranges::count(list, use.gres.name, &Gres::name) > 0;
        };
        return !equals_ignoring_case(asked.gres, "none") && !names_it(per_node) && !names_it(per_task) &&
               !names_it(pooled);
    }
};

bool serves(const GresUse& use, const Gres& need) {
    return use.gres.name == need.name && (need.type.empty() || equals_ignoring_case(use.gres.type, need.type));
}

std::int64_t available(const NodeShare& share, const Gres& need) {
    std::int64_t count = 0;
    for (const GresUse& use : share.gres) count += serves(use, need) ? use.gres.count : 0;
    return count;
}

IndexSet lowest(const IndexSet& numbers, std::int64_t count) {
    IndexSet taken;
    for (const std::uint32_t number : numbers.to_vector()) {
        if (count-- > 0) taken.insert(number);
    }
    return taken;
}

/// Returns how many it could not find.
std::int64_t take_gres(NodeShare& from, const Gres& need, std::int64_t count, std::vector<GresUse>& taken) {
    for (GresUse& use : from.gres) {
        const std::int64_t part = serves(use, need) ? std::min(count, use.gres.count) : 0;
        if (part <= 0) continue;
        const GresUse& got = taken.emplace_back(Gres{use.gres.name, use.gres.type, part}, lowest(use.numbers, part));
        use.numbers = use.numbers - got.numbers;
        use.gres.count -= part;
        count -= part;
    }
    return std::max<std::int64_t>(count, 0);
}

Verdict<std::vector<Gres>> gres_of(Result<std::vector<Gres>> parsed) {
    if (!parsed) return refuse(Denial::InvalidGres, parsed.error().cause());
    return std::move(*parsed);
}

Verdict<std::vector<std::string>> names_in(const std::string& list) {
    auto names = expand_hostlist(list);
    if (!names) return refuse(Denial::InvalidNodeName, names.error().message);
    return std::move(*names);
}

/// The job's nodes that the step may use.
Verdict<std::vector<Room>> rooms_for(const Needs& needs, std::span<const NodeShare* const> usable, const Site& site) {
    std::vector<std::string> excluded = BERTH_TRY(names_in(needs.asked.excluded_nodes));
    std::ranges::sort(excluded);
    const auto constraint = parse_constraint(needs.asked.constraint);
    if (!constraint) return refuse(Denial::InvalidFeature, constraint.error().cause());
    if (!constraint->quotas.empty() || !constraint->alternatives.empty())
        return refuse(Denial::NotSupported, "a step's --constraint has no brackets or counts; name its nodes with -w");

    std::unordered_map<std::string_view, bool> is_found;
    for (const std::string& name : needs.required) is_found[name] = false;
    std::vector<Room> rooms;
    for (const NodeShare* const share : usable | std::views::drop(needs.request.relative.value_or(0))) {
        const auto node = site.find_node(share->node);
        if (std::ranges::binary_search(excluded, share->node)) continue;
        if (node && !constraint->each.passes(site[*node].features)) continue;
        const auto required = is_found.find(share->node);
        if (required != is_found.end()) required->second = true;
        rooms.push_back({share, *share, required != is_found.end()});
    }
    for (const std::string& name : needs.required) {
        if (!is_found[name])
            return refuse(Denial::NoSuchNodes, fmt::format("{} is not among the job's nodes that it may use", name));
    }
    if (rooms.empty()) return refuse(Denial::NoSuchNodes, "none of the job's nodes suits it");
    return rooms;
}

Verdict<> count_nodes_and_tasks(Needs& needs, std::span<const Room> rooms) {
    const ResourceRequest& asked = needs.asked;
    const std::int64_t named = std::ranges::count(rooms, true, &Room::is_required);
    const std::int64_t all = std::ssize(rooms);
    if (asked.min_nodes > all) {
        return refuse(Denial::InvalidNodeCount,
                      fmt::format("it asks for {} nodes, and the job has {} for it", *asked.min_nodes, all));
    }
    needs.tasks = asked.tasks.value_or(0);
    if (needs.request.distribution == Distribution::Arbitrary) {
        if (needs.tasks == 0) needs.tasks = std::ssize(needs.required);
        if (needs.tasks != std::ssize(needs.required) || named == 0)
            return refuse(Denial::InvalidDistribution,
                          "an arbitrary distribution needs a --nodelist entry for each task");
    }
    needs.min_nodes = std::max<std::int64_t>({1, named, asked.min_nodes.value_or(0)});
    needs.max_nodes = asked.min_nodes || named > 0 ? asked.max_nodes.value_or(needs.min_nodes) : all;
    needs.max_nodes = std::clamp(needs.max_nodes, needs.min_nodes, all);
    if (needs.tasks == 0) {
        if (!asked.min_nodes) needs.min_nodes = needs.max_nodes;
        needs.tasks_per_node = std::max(1U, asked.tasks_per_node.value_or(1));
        return {};
    }
    if (needs.tasks < named)
        return refuse(Denial::InvalidTaskCount, fmt::format("it names {} nodes for fewer tasks", named));
    needs.min_nodes = std::min(needs.min_nodes, needs.tasks);
    needs.max_nodes = std::min(needs.max_nodes, needs.tasks);
    // The count of tasks wins, since the other is often inherited from the job.
    if (asked.tasks_per_node)
        needs.tasks_per_node = std::max<std::int64_t>(*asked.tasks_per_node, divide_up(needs.tasks, needs.max_nodes));
    return {};
}

void subtract(std::span<Room> rooms, std::span<const Step> running) {
    std::unordered_map<std::string_view, NodeShare*> by_name;
    for (Room& room : rooms) by_name[room.whole->node] = &room.free;
    for (const Step& step : running) {
        for (const StepShare& share : step.shares) {
            const auto found = by_name.find(share.node);
            if (step.overlap || share.is_done || found == by_name.end()) continue;
            NodeShare& free = *found->second;
            free.cpus = free.cpus - share.cpus;
            free.memory -= share.memory;
            for (const GresUse& held : share.gres) {
                for (GresUse& use : free.gres) {
                    if (use.gres.name != held.gres.name || use.gres.type != held.gres.type) continue;
                    use.gres.count -= held.gres.count;
                    use.numbers = use.numbers - held.numbers;
                }
            }
        }
    }
}

/// How many of the step's tasks a room has the memory for, as far as can be told before its GPUs are chosen.
std::int64_t capacity_by_memory(const Room& room, const Needs& needs) {
    const Mebibytes left = room.free.memory - needs.asked.memory_per_node.value_or(Mebibytes{});
    const Mebibytes per_cpu = needs.asked.memory_per_cpu.value_or(Mebibytes{});
    if (!room.counts_memory()) return max_count;
    if (left < Mebibytes{}) return 0;
    if (per_cpu == Mebibytes{}) return max_count;
    const std::int64_t cpus = left / per_cpu;
    if (std::cmp_greater_equal(cpus, room.free.cpus.size())) return max_count;
    return needs.request.exact ? cpus / needs.cpus_per_task : 0;
}

/// How many of the step's tasks a room could take.
std::int64_t capacity_of(const Room& room, const Needs& needs) {
    const NodeShare& free = room.free;
    if (free.cpus.empty() || (!needs.request.exact && free.cpus != room.whole->cpus)) return 0;
    std::int64_t tasks = free.cpus.size() / needs.cpus_per_task;
    if (needs.asked.overcommit) tasks = std::max(tasks, most_tasks_per_node);
    if (needs.tasks_per_node > 0) tasks = std::min(tasks, needs.tasks_per_node);
    tasks = std::min(tasks, capacity_by_memory(room, needs));

    for (std::size_t kind = 0; kind < free.gres.size(); ++kind) {
        if (needs.takes_all(free.gres[kind]) && free.gres[kind] != room.whole->gres[kind]) return 0;
    }
    for (const Gres& need : needs.per_node) tasks = available(free, need) < need.count ? 0 : tasks;
    for (const Gres& need : needs.pooled) {
        const std::int64_t least = needs.max_nodes == 1 ? need.count : std::min<std::int64_t>(need.count, 1);
        if (available(free, need) < least) return 0;
    }
    for (const Gres& need : needs.per_task)
        tasks = need.count > 0 ? std::min(tasks, available(free, need) / need.count) : tasks;
    if (needs.asked.tasks_per_gpu) tasks = std::min(tasks, available(free, {"gpu"}) * *needs.asked.tasks_per_gpu);
    return needs.tasks == 0 && tasks < needs.tasks_per_node ? 0 : tasks;
}

/// Leaves the rooms to use: the first that will do, or else the roomiest. Returns whether any will.
bool choose(std::vector<Room>& rooms, const Needs& needs) {
    for (Room& room : rooms) room.capacity = capacity_of(room, needs);
    if (std::ranges::any_of(rooms, [](const Room& room) { return room.is_required && room.capacity == 0; }))
        return false;
    std::erase_if(rooms, [](const Room& room) { return room.capacity == 0; });
    if (std::ssize(rooms) < needs.min_nodes) return false;

    const std::int64_t count = std::min(std::ssize(rooms), needs.max_nodes);
    const auto has_enough = [&] {
        return std::accumulate(rooms.begin(), rooms.begin() + count, std::int64_t{0},
                               [](std::int64_t sum, const Room& room) { return sum + room.capacity; }) >= needs.tasks;
    };
    std::ranges::stable_partition(rooms, &Room::is_required);
    if (!has_enough())
        std::ranges::stable_sort(rooms, std::greater{},
                                 [](const Room& room) { return std::pair{room.is_required, room.capacity}; });
    if (!has_enough()) return false;
    rooms.resize(count);
    std::ranges::sort(rooms, {}, &Room::whole);
    return true;
}

/// Returns whether each room can take what it was dealt.
bool deal_as_listed(std::span<Room> rooms, const Needs& needs) {
    std::unordered_map<std::string_view, Room*> by_name;
    for (Room& room : rooms) by_name[room.whole->node] = &room;
    for (std::uint32_t rank = 0; rank < needs.required.size(); ++rank)
        by_name.at(needs.required[rank])->ranks.insert(rank);
    return std::ranges::all_of(rooms,
                               [](const Room& room) { return std::cmp_less_equal(room.ranks.size(), room.capacity); });
}

/// Blocks get the sizes that dealing one task at a time gives, so that a larger node takes more.
void deal(std::span<Room> rooms, const Needs& needs) {
    const StepRequest& request = needs.request;
    const std::int64_t tasks = needs.tasks > 0 ? needs.tasks : needs.tasks_per_node * std::ssize(rooms);
    std::int64_t hand = request.distribution == Distribution::Plane ? std::max(1U, request.plane_size) : 1;
    if (request.distribution == Distribution::Block && request.pack) hand = tasks;

    std::int64_t rank = 0;
    for (std::int64_t empty_rooms = std::ssize(rooms); rank < tasks;) {
        for (Room& room : rooms) {
            if (empty_rooms > 0) --empty_rooms;
            const std::int64_t count = std::min({hand, room.capacity, tasks - rank - empty_rooms});
            for (const std::int64_t end = rank + count; rank < end; ++rank) room.ranks.insert(rank);
            room.capacity -= count;
        }
    }
    if (request.distribution != Distribution::Block) return;
    std::uint32_t first = 0;
    for (Room& room : rooms) {
        room.ranks = IndexSet{{first, first + room.ranks.size() - 1}};
        first += room.ranks.size();
    }
}

/// Nothing if some need is not met after all.
std::optional<std::vector<StepShare>> take(std::span<Room> rooms, const Needs& needs) {
    const ResourceRequest& asked = needs.asked;
    std::vector<StepShare> shares;
    std::int64_t missing = 0;
    for (Room& room : rooms) {
        StepShare& share = shares.emplace_back(room.whole->node, room.ranks);
        const std::int64_t tasks = room.ranks.size();
        if (asked.tasks_per_gpu && needs.per_node.empty() && needs.pooled.empty()) {
            missing += take_gres(room.free, {"gpu"}, divide_up(tasks, std::int64_t{*asked.tasks_per_gpu}), share.gres);
        }
        std::ranges::copy_if(room.free.gres, std::back_inserter(share.gres), [&](const GresUse& use) {
            return needs.takes_all(use) && !(asked.tasks_per_gpu && use.gres.name == "gpu");
        });
        for (const Gres& need : needs.per_task) missing += take_gres(room.free, need, need.count * tasks, share.gres);
        for (const Gres& need : needs.per_node)
            missing += take_gres(room.free, need, need.count - available({.gres = share.gres}, need), share.gres);
    }
    for (const Gres& need : needs.pooled) {
        std::int64_t left = need.count;
        for (const StepShare& share : shares) left -= available({.gres = share.gres}, need);
        for (std::int64_t before = 0; left > 0 && left != std::exchange(before, left);) {
            for (std::size_t place = 0; place < rooms.size() && left > 0; ++place)
                left -= 1 - take_gres(rooms[place].free, need, 1, shares[place].gres);
        }
        missing += std::max<std::int64_t>(left, 0);
    }
    for (std::size_t place = 0; place < rooms.size(); ++place) {
        const NodeShare& free = rooms[place].free;
        StepShare& share = shares[place];
        const std::int64_t gpus = available({.gres = share.gres}, {"gpu"});
        const std::int64_t cpus =
            std::max(share.ranks.size() * needs.cpus_per_task, gpus * asked.cpus_per_gpu.value_or(0));
        share.cpus = needs.request.exact ? lowest(free.cpus, cpus) : free.cpus;
        share.memory = asked.memory_per_node.value_or(Mebibytes{}) +
                       asked.memory_per_cpu.value_or(Mebibytes{}) * share.cpus.size() +
                       asked.memory_per_gpu.value_or(Mebibytes{}) * gpus;
        if (rooms[place].counts_memory() && share.memory > free.memory) return std::nullopt;
    }
    return missing > 0 ? std::nullopt : std::optional{std::move(shares)};
}

std::optional<std::vector<StepShare>> fit(std::vector<Room> rooms, const Needs& needs) {
    if (!choose(rooms, needs)) return std::nullopt;
    if (needs.request.distribution != Distribution::Arbitrary) {
        deal(rooms, needs);
    } else if (!deal_as_listed(rooms, needs)) {
        return std::nullopt;
    }
    return take(rooms, needs);
}

/// Drops one need after another, and blames the first without which the step fits.
Refusal diagnose(const std::vector<Room>& rooms, const Needs& needs) {
    std::int64_t cpus = 0;
    Mebibytes memory;
    std::vector<Gres> gres;
    for (const Room& room : rooms) {
        cpus += room.whole->cpus.size();
        memory = std::max(memory, room.whole->memory);
        for (const GresUse& use : room.whole->gres) {
            if (std::ranges::count(gres, use.gres) == 0) gres.push_back(use.gres);
        }
    }
    ResourceRequest asked = needs.asked;
    const auto fits = [&](bool with_gres) {
        Needs fewer{needs.request, asked,       needs.cpus_per_task,  needs.required,  needs.per_node, needs.per_task,
                    needs.pooled,  needs.tasks, needs.tasks_per_node, needs.min_nodes, needs.max_nodes};
        if (!with_gres) fewer.per_node = fewer.per_task = fewer.pooled = {};
        return fit(rooms, fewer).has_value();
    };
    asked.memory_per_node = asked.memory_per_cpu = asked.memory_per_gpu = std::nullopt;
    if (fits(true)) return {Denial::InvalidMemory, fmt::format("the job has at most {} MB on a node", memory.count())};
    asked.tasks_per_gpu.reset();
    if (fits(false)) {
        return {Denial::InvalidGres, gres.empty() ? "the job has no generic resources; ask for them when it is made"
                                                  : fmt::format("the job's nodes have {}", format_gres(gres))};
    }
    return {Denial::TooManyCpus, fmt::format("the job has {} on {} for it; ask for fewer, or add --overcommit",
                                             counted(cpus, "CPU"), counted(std::ssize(rooms), "node"))};
}

}  // namespace

Verdict<std::optional<std::vector<StepShare>>> lay_out_step(const StepRequest& request,
                                                            std::span<const NodeShare* const> usable,
                                                            std::span<const Step> running, const Site& site) {
    const ResourceRequest& asked = request.resources;
    BERTH_TRY(check_amounts(asked));
    Needs needs{.request = request,
                .required = BERTH_TRY(names_in(asked.required_nodes)),
                .per_node = BERTH_TRY(gres_of(parse_gres(asked.gres))),
                .per_task = BERTH_TRY(gres_of(parse_gpus(asked.gpus_per_task))),
                .pooled = BERTH_TRY(gres_of(parse_gpus(asked.gpus)))};
    for (Gres& gpus : BERTH_TRY(gres_of(parse_gpus(asked.gpus_per_node)))) needs.per_node.push_back(std::move(gpus));
    std::vector<Room> rooms = BERTH_TRY(rooms_for(needs, usable, site));
    BERTH_TRY(count_nodes_and_tasks(needs, rooms));

    auto alone = fit(rooms, needs);
    if (!alone) return std::unexpected{diagnose(rooms, needs)};
    if (request.overlap || running.empty()) return alone;
    subtract(rooms, running);
    return fit(std::move(rooms), needs);
}

}  // namespace berth
