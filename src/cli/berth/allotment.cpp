#include "cli/berth/allotment.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/allocation_files.h"
#include "base/text.h"
#include "config/load.h"
#include "syntax/hostlist.h"

namespace berth::cli {
namespace {

/// A job whose dependency has failed would keep `berth wait --all` waiting until the allocation ends.
constexpr std::string_view fixed_settings = R"(# `berth up --allocation` writes this file anew for each allocation.
ClusterName=allocation
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
MaxArraySize=1000001
DependencyParameters=kill_invalid_depend
KillWait=10
SlurmdTimeout=60
ReturnToService=2
)";

/// "36(x2),24".
std::optional<std::vector<std::uint32_t>> unfold_counts(std::string_view text) {
    std::vector<std::uint32_t> counts;
    for (const std::string_view item : split(text, ',')) {
        const std::size_t mark = item.ends_with(')') ? item.find("(x") : item.npos;
        const auto count = parse_number<std::uint32_t>(item.substr(0, mark));
        const auto times =
            parse_number<std::uint32_t>(mark == item.npos ? "1" : item.substr(mark + 2, item.size() - mark - 3));
        if (count.value_or(0) == 0 || !times || counts.size() + *times > max_hosts) return std::nullopt;
        counts.insert(counts.end(), *times, *count);
    }
    return counts;
}

Result<Mebibytes> memory_in(const Variables& variables, std::string_view name) {
    const std::string_view text = variables.get(name);
    const auto size = parse_number<std::uint32_t>(text.empty() ? "0" : text);
    if (!size) return fail(fmt::format("{} is \"{}\", which is not a number of mebibytes", name, text));
    return Mebibytes{*size};
}

Result<Sighting> sighting_from(std::string_view node_line) {
    const Site site = BERTH_TRY(parse_site(fmt::format("{}\nPartitionName=main Nodes=ALL", node_line))).site;
    const Node& node = site.nodes.front();
    Sighting sighting{.host = node.name,
                      .cpus = node.cpus,
                      .layout = fmt::format("Sockets={} CoresPerSocket={} ThreadsPerCore={}", node.sockets,
                                            node.cores_per_socket, node.threads_per_core),
                      .memory = node.memory};
    std::vector<Gres> gpus;
    for (const NodeGres& each : node.gres) sighting.gpus += gpus.emplace_back(each.gres).count;
    if (!gpus.empty()) sighting.gres = format_gres(gpus);
    return sighting;
}

Mebibytes memory_of(const Allotment& allotment, const Allotment::Share& share, const Sighting& sighting) {
    for (const std::int64_t allotted :
         {allotment.memory_per_node.count(), allotment.memory_per_cpu.count() * share.cpus,
          allotment.memory_per_gpu.count() * sighting.allotted_gpus}) {
        if (allotted > 0) return std::min(Mebibytes{allotted}, sighting.memory);
    }
    return sighting.memory;
}

}  // namespace

Result<Allotment> read_allotment(const Variables& variables) {
    if (!variables.get("BERTH_HOST").empty())
        return fail("--allocation needs a job of Slurm's, and BERTH_HOST shows that this is one of Berth's");
    Allotment allotment{.job = std::string{variables.get("SLURM_JOB_ID")}};
    if (allotment.job.empty()) {
        return fail("--allocation needs a Slurm job, and SLURM_JOB_ID is not set",
                    "run it in a script for Slurm's sbatch or under its salloc, before `eval \"$(berth env)\"`");
    }
    const std::string_view list = variables.get("SLURM_JOB_NODELIST");
    const auto nodes = expand_hostlist(list);
    if (!nodes || nodes->empty())
        return fail(fmt::format("SLURM_JOB_NODELIST is \"{}\", which is not a list of nodes", list));
    const std::string_view counts = variables.get("SLURM_JOB_CPUS_PER_NODE");
    const auto cpus = unfold_counts(counts);
    if (!cpus || cpus->size() != nodes->size())
        return fail(
            fmt::format("SLURM_JOB_CPUS_PER_NODE is \"{}\", which is not a count for each of {}", counts, list));
    for (std::size_t place = 0; place < nodes->size(); ++place)
        allotment.shares.push_back({(*nodes)[place], (*cpus)[place]});
    allotment.memory_per_node = BERTH_TRY(memory_in(variables, "SLURM_MEM_PER_NODE"));
    allotment.memory_per_cpu = BERTH_TRY(memory_in(variables, "SLURM_MEM_PER_CPU"));
    allotment.memory_per_gpu = BERTH_TRY(memory_in(variables, "SLURM_MEM_PER_GPU"));
    return allotment;
}

Result<Sightings> read_sightings(std::string_view output, std::string_view folder) {
    Sightings sightings;
    for (const std::string_view line : split(output, '\n')) {
        if (!line.starts_with(scout_mark)) continue;
        const std::vector<std::string_view> fields = split(line.substr(scout_mark.size()), '|');
        if (fields.size() != 4 || !fields[3].starts_with("NodeName="))
            return fail(fmt::format("a node's description is damaged: {}", line));
        const std::string_view node = fields[0];
        if (fields[1] != "shared") {
            return fail(
                fields[1] == "missing" ? fmt::format("{} is not shared with {}", folder, node)
                                       : fmt::format("{} does not see the lock on {}", node, folder),
                "set BERTH_STATE_DIR to a folder whose files and locks all nodes share, as a home's usually are");
        }
        Sighting& sighting = sightings[std::string{node}] = BERTH_TRY(sighting_from(fields[3]));
        sighting.allotted_gpus = parse_number<std::uint32_t>(fields[2]).value_or(0);
    }
    return sightings;
}

Result<InnerSite> plan_site(const Allotment& allotment, const Sightings& sightings, const Whereabouts& whereabouts) {
    InnerSite site;
    std::string lines;
    std::string controller_address = whereabouts.controller_host;
    std::map<std::string, std::string> nodes_by_host;
    std::vector<std::string> short_of_cpus;
    std::vector<std::string> without_gpus;
    std::int64_t memory_per_cpu = std::numeric_limits<std::int64_t>::max();
    bool has_gpus = false;
    for (const Allotment::Share& share : allotment.shares) {
        const auto found = sightings.find(share.node);
        if (found == sightings.end()) return fail(fmt::format("Slurm's srun brought no word from {}", share.node));
        const Sighting& seen = found->second;
        if (const auto [other, is_new] = nodes_by_host.emplace(seen.host, share.node); !is_new) {
            return fail(fmt::format("the nodes {} and {} have one host name, {}", other->second, share.node, seen.host),
                        "each needs a name of its own, up to the first dot");
        }
        const auto known = whereabouts.addresses.find(share.node);
        const std::string& address = known == whereabouts.addresses.end() ? seen.host : known->second;
        if (seen.host == whereabouts.controller_host) {
            site.has_controllers_host = true;
            controller_address = address;
        }

        const std::uint32_t cpus = std::min(share.cpus, seen.cpus);
        const Mebibytes memory = memory_of(allotment, share, seen);
        const bool offers_gpus = seen.gpus > 0 && seen.gpus == seen.allotted_gpus;
        lines += fmt::format("NodeName={} NodeHostname={} NodeAddr={} {} RealMemory={}{}\n", share.node, seen.host,
                             address, cpus == seen.cpus ? seen.layout : fmt::format("CPUs={}", cpus), memory.count(),
                             offers_gpus ? " Gres=" + seen.gres : "");
        site.cpus += cpus;
        memory_per_cpu = std::min(memory_per_cpu, std::max<std::int64_t>(1, memory.count() / cpus));
        has_gpus = has_gpus || offers_gpus;
        if (cpus < share.cpus) short_of_cpus.push_back(share.node);
        if (seen.allotted_gpus > 0 && !offers_gpus) without_gpus.push_back(share.node);
    }
    if (!short_of_cpus.empty())
        site.notes.push_back("fewer CPUs are found than Slurm has allotted on " + fold_hostlist(short_of_cpus));
    if (!without_gpus.empty()) {
        site.notes.push_back(
            fmt::format("no GPUs are offered on {}, where NVML does not show exactly those that Slurm has allotted",
                        fold_hostlist(without_gpus)));
    }
    site.configuration = fmt::format(
        "{}SlurmctldHost={}({})\nSlurmctldPort={}\nDefMemPerCPU={}\n{}{}PartitionName=main Nodes=ALL Default=YES\n",
        fixed_settings, whereabouts.controller_host, controller_address, whereabouts.controller_port, memory_per_cpu,
        has_gpus ? "AccountingStorageTRES=gres/gpu\n" : "", lines);
    return site;
}

}  // namespace berth::cli
