#include "controller/this_machine.h"

#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <hwloc.h>

#include "api/state_dir.h"

namespace berth {

Result<std::string> describe_this_machine() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) return fail_errno("hwloc cannot start");
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner{topology, hwloc_topology_destroy};
    if (hwloc_topology_load(topology) != 0) return fail_errno("hwloc cannot describe this machine");

    const auto count = [&](hwloc_obj_type_t type) { return std::max(1, hwloc_get_nbobjs_by_type(topology, type)); };
    const int cpus = count(HWLOC_OBJ_PU);
    int cores = count(HWLOC_OBJ_CORE);
    int sockets = count(HWLOC_OBJ_PACKAGE);
    // A node's cores and sockets must all be alike, and on a hybrid processor or in a cpuset they are not.
    if (cpus % cores != 0) cores = cpus;
    if (cores % sockets != 0) sockets = 1;
    const std::uint64_t memory = hwloc_get_root_obj(topology)->total_memory >> 20;

    return fmt::format(R"(
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU_Memory
        DefMemPerCPU={}
        MaxArraySize=1000001
        NodeName={} Sockets={} CoresPerSocket={} ThreadsPerCore={} RealMemory={}
        PartitionName=main Nodes=ALL Default=YES)",
                       memory / cpus, real_hostname(), sockets, cores / sockets, cpus / cores, memory);
}

}  // namespace berth
