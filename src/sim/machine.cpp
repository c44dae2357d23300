#include "sim/machine.h"

#include <limits>

namespace berth::sim {
namespace {

/// No agent reports and nobody reads mail.
void quieten(Site& site) {
    site.node_timeout = 0s;
    site.mail_program.clear();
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

}  // namespace berth::sim
