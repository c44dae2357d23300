#include "faults/books.h"

#include <algorithm>

#include "faults/world.h"

namespace berth::faults {
namespace {

/// The simulated nodes have few enough CPUs and GPUs.
using Bits = std::uint64_t;

Bits bits_of(const IndexSet& numbers) {
    Bits bits = 0;
    for (const IndexSet::Run run : numbers.runs()) {
        for (std::uint32_t number = run.first; number <= run.last; number += run.step) bits |= Bits{1} << number;
    }
    return bits;
}

struct Given {
    Amounts amounts;
    Bits cpus = 0;
    Bits gpus = 0;
    std::vector<JobId> jobs;
    std::vector<JobId> not_yet_gone;
};

void give(Given& given, const Job& job, const NodeShare& share) {
    const Bits cpus = bits_of(share.cpus);
    const Bits gpus = share.gres.empty() ? 0 : bits_of(share.gres.front().numbers);
    require((given.cpus & cpus) == 0 && (given.gpus & gpus) == 0, "books: job {} has another's CPU or GPU on {}",
            job.id, share.node);
    given.cpus |= cpus;
    given.gpus |= gpus;
    given.amounts += Amounts{share.cpus.size(), share.memory, {share.gres.empty() ? 0 : share.gres.front().gres.count}};
    given.jobs.push_back(job.id);
    if (!std::ranges::find(job.run->deployments, share.node, &Deployment::host)->is_done)
        given.not_yet_gone.push_back(job.id);
}

/// `ledger` is a copy: the way to see which CPUs it has free is to take them all.
void check_node(const State& state, NodeIndex node, const Given& given, Ledger& ledger) {
    const std::string& name = state.site()[node].name;
    const Amounts& capacity = state.layout->inventory.capacity(node);
    Amounts left = capacity;
    left += -given.amounts;
    require(left.cpus >= 0 && left.memory >= Mebibytes{} && left.gres[0] >= 0, "books: {} is overcommitted", name);
    require(state.planner().calendar().unused(node) == left, "books: the planner is wrong about {}", name);

    const Bits all_cpus = (Bits{1} << capacity.cpus) - 1;
    const Bits free_cpus = bits_of(ledger.take({node, 0, {capacity.cpus}}).cpus) & all_cpus;
    require((all_cpus ^ free_cpus) == given.cpus && bits_of(ledger.devices(node, 0)) == given.gpus,
            "books: the ledger is wrong about {}", name);
    require(std::ranges::is_permutation(state.layout->use(node).jobs, given.jobs), "books: node {} lists other jobs",
            name);
    require(std::ranges::equal(state.host_of(node).jobs, given.not_yet_gone), "books: host {} lists other jobs", name);
}

void check_counts(const State& state) {
    std::int64_t tasks = 0;
    std::int64_t running = 0;
    std::int64_t licences = 0;
    for (const Job& job : state.jobs.all()) {
        require(state.planner().is_running(job.id) == static_cast<bool>(job.run),
                "books: the planner is wrong about job {}", job.id);
        tasks += task_count(job);
        if (!job.run) continue;
        ++running;
        if (!job.request().resources.licences.empty()) ++licences;
    }
    const QueueCount& queue = state.layout->queues.front();
    require(std::cmp_equal(state.planner().running_count(), running) && queue.running == running &&
                queue.waiting == tasks - running && std::cmp_equal(state.jobs.task_count(), tasks),
            "books: {} jobs run and {} wait, and some count differs", running, tasks - running);
    const std::int64_t left = state.site().licences.front().count - licences;
    require(left >= 0 && state.planner().calendar().unused_licences(0) == left,
            "books: {} licences are held, and the planner is wrong about them", licences);
}

}  // namespace

void check_books(const State& state) {
    // Until these are done, running jobs may be missing from the layout, and none starts.
    if (!state.chores.empty()) return;
    std::vector<Given> nodes(state.site().nodes.size());
    for (const Job& job : state.jobs.all()) {
        if (!job.run) continue;
        for (const NodeShare& share : job.run->shares)
            give(nodes[std::to_underlying(*state.site().find_node(share.node))], job, share);
    }
    Ledger ledger = state.layout->ledger;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) check_node(state, NodeIndex{node}, nodes[node], ledger);
    check_counts(state);
}

}  // namespace berth::faults
