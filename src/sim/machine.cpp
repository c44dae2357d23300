#include "sim/machine.h"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "config/load.h"
#include "sim/enrolment.h"

namespace berth::sim {
namespace {

/// No agent reports and nobody reads mail.
void quieten(Site& site) {
    site.node_timeout = 0s;
    site.mail_program.clear();
}

/// A trace does not list its users' groups.
void open_to_all_groups(Site& site) {
    for (Partition& partition : site.partitions) {
        partition.allow_groups.clear();
        partition.root_only = false;
    }
}

/// Of the nodes that could take a job.
std::uint64_t count_processors(const Site& site) {
    std::set<NodeIndex> nodes;
    for (const Partition& partition : site.partitions) {
        if (partition.name != site.transfer_partition) nodes.insert(partition.nodes.begin(), partition.nodes.end());
    }
    std::uint64_t processors = 0;
    for (const NodeIndex index : nodes) {
        if (const Node& node = site[index]; !node.condition.down && !node.condition.drain) processors += node.cpus;
    }
    return processors;
}

}  // namespace

Machine make_pool(std::uint32_t processors) {
    Machine machine{.processors = processors};
    Site& site = machine.site;
    site.nodes = {{.name = "pool", .cpus = processors, .cores_per_socket = processors}};
    site.partitions = {{.name = "pool", .nodes = {NodeIndex{0}}, .is_default = true}};
    site.unit = AllocationUnit::Cpu;
    site.memory_policy = MemoryPolicy::Uncounted;
    site.max_job_count = std::numeric_limits<std::uint32_t>::max();
    quieten(site);
    return machine;
}

// Not `load_site`: a key that guards access need not be waived for a cluster that nobody can reach.
Result<Machine> load_machine(const std::string& configuration, const Trace& trace) {
    CheckedSite checked = BERTH_TRY(check_site(configuration));
    Machine machine{configuration, std::move(checked.site)};
    machine.processors = count_processors(machine.site);
    quieten(machine.site);
    open_to_all_groups(machine.site);

    const auto unsupported = std::ranges::count_if(checked.report.findings, [](const config::Finding& finding) {
        return finding.judgement.support >= config::Support::Unsupported;
    });
    if (unsupported > 0) {
        machine.notes.push_back(fmt::format("{}: replayed without {}, which `berth check` lists", configuration,
                                            counted(unsupported, "unsupported key")));
    }
    if (const auto note = enrol(trace, machine.site))
        machine.notes.push_back(fmt::format("{}: {}", configuration, *note));
    return machine;
}

}  // namespace berth::sim
