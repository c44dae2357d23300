/// `place` against every subset of nodes, with the request's arithmetic done afresh.

#include "sched/placement.h"

#include <bit>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "config/load.h"
#include "request/parse_line.h"
#include "sched/workload.h"

namespace berth {
namespace {

struct Ask {
    int min_nodes = 1;
    int max_nodes = 1;
    int tasks = 1;
    int cpus_per_task = 1;
    int memory_per_cpu = 0;
    int gpus_per_node = 0;

    std::int64_t room_in(const Amounts& free) const {
        if (free.gres[0] < gpus_per_node) return 0;
        return std::min(free.cpus, free.memory.count() / memory_per_cpu) / cpus_per_task;
    }

    bool fits_some_subset(const std::vector<Amounts>& free) const {
        for (unsigned subset = 1; subset < 1U << free.size(); ++subset) {
            std::int64_t room = 0;
            bool all_take_part = true;
            for (std::size_t node = 0; node < free.size(); ++node) {
                if ((subset >> node & 1) == 0) continue;
                room += room_in(free[node]);
                all_take_part = all_take_part && room_in(free[node]) > 0;
            }
            const int nodes = std::popcount(subset);
            if (all_take_part && nodes >= min_nodes && nodes <= std::min(max_nodes, tasks) && room >= tasks)
                return true;
        }
        return false;
    }
};

void expect_within(const Placement& placement, const Ask& ask, const std::vector<Amounts>& free) {
    EXPECT_GE(placement.size(), ask.min_nodes);
    EXPECT_LE(placement.size(), ask.max_nodes);
    std::int64_t tasks = 0;
    for (const Grant& grant : placement) {
        EXPECT_GE(grant.tasks, 1);
        EXPECT_LE(grant.tasks, ask.room_in(free[std::to_underlying(grant.node)]));
        EXPECT_EQ(grant.amounts.cpus, grant.tasks * ask.cpus_per_task);
        EXPECT_EQ(grant.amounts.memory.count(), grant.amounts.cpus * ask.memory_per_cpu);
        EXPECT_EQ(grant.amounts.gres[0], ask.gpus_per_node);
        tasks += grant.tasks;
    }
    EXPECT_EQ(tasks, ask.tasks);
}

TEST(Placement, FindsNodesExactlyWhenSomeSubsetWouldDo) {
    int placed = 0;
    int refused = 0;
    for (unsigned seed = 1; seed <= 1000 && !HasFailure(); ++seed) {
        Workload random{seed};
        const Site site = parse_site(random.site()).value().site;
        const Inventory inventory{site};
        std::vector<Amounts> free;
        for (const NodeIndex node : inventory.all_nodes().to_vector()) {
            Amounts& left = free.emplace_back(inventory.capacity(node));
            left.cpus -= random.between(0, 2);
            left.memory -= Mebibytes{random.between(0, 900)};
            left.gres[0] = std::max<std::int64_t>(0, left.gres[0] - random.between(0, 2));
        }
        Ask ask{.min_nodes = random.between(1, 3)};
        ask.max_nodes = ask.min_nodes + random.between(0, 3);
        ask.tasks = ask.max_nodes + random.between(0, 6);
        ask.cpus_per_task = random.between(1, 2);
        ask.memory_per_cpu = random.between(1, 500);
        ask.gpus_per_node = random.one_in(4) ? 1 : 0;
        const std::string options =
            fmt::format("-N{}-{} -n{} -c{} --mem-per-cpu={} {}", ask.min_nodes, ask.max_nodes, ask.tasks,
                        ask.cpus_per_task, ask.memory_per_cpu, ask.gpus_per_node > 0 ? "--gres=gpu:1" : "");
        SCOPED_TRACE(fmt::format("seed {}: {}", seed, options));

        const auto shape =
            make_shape(parse_job_options(options).value().request.resources, PartitionIndex{0}, false, inventory);
        const auto placement = shape ? place(*shape, inventory, inventory.all_nodes(),
                                             [&](NodeIndex node) { return free[std::to_underlying(node)]; })
                                     : std::nullopt;
        EXPECT_EQ(placement.has_value(), ask.fits_some_subset(free));
        if (placement) expect_within(*placement, ask, free);
        ++(placement ? placed : refused);
    }
    EXPECT_GT(placed, 100);
    EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace berth
