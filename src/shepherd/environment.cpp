#include "shepherd/environment.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "model/variables.h"

namespace berth {
namespace {

void describe_node(Variables& variables, const NodeShare& share) {
    for (const char* const name : {"SLURMD_NODENAME", "SLURM_TOPOLOGY_ADDR", "HOSTNAME"})
        variables.set(name, share.node);
    variables.set("SLURM_TOPOLOGY_ADDR_PATTERN", "node");
    variables.set("SLURM_CPUS_ON_NODE", share.cpus.size());
    for (const char* const name :
         {"SLURM_NODEID", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_GTIDS", "SLURM_PRIO_PROCESS"})
        variables.set(name, "0");

    IndexSet gpus;
    for (const GresUse& use : share.gres) {
        if (use.gres.name == "gpu") gpus = gpus | use.numbers;
    }
    // A choice of devices that the user made, and not an earlier job, stands where Berth has made none.
    if (gpus.empty() && variables.get("SLURM_JOB_GPUS").empty()) return;
    const std::string list = fmt::to_string(fmt::join(gpus.to_vector(), ","));
    for (const char* const name :
         {"SLURM_JOB_GPUS", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"})
        variables.set(name, list);
    variables.set("SLURM_GPUS_ON_NODE", gpus.empty() ? std::nullopt : std::optional{gpus.size()});
}

void lead_to_cluster(Variables& variables, const Surroundings& surroundings) {
    variables.set("SLURM_CLUSTER_NAME", surroundings.cluster);
    variables.set("SLURM_CONF", surroundings.configuration);
    variables.set("BERTH_STATE_DIR", surroundings.state_dir);
    variables.set("BERTH_HOST", surroundings.real_host);
    const std::string_view path =
        variables.get("PATH").empty() ? "/usr/local/bin:/usr/bin:/bin" : variables.get("PATH");
    if (std::ranges::count(split(path, ':'), surroundings.commands) == 0)
        variables.set("PATH", fmt::format("{}:{}", surroundings.commands, path));
}

}  // namespace

std::vector<std::string> job_environment(const Job& job, const Surroundings& surroundings, std::string_view inherited,
                                         pid_t script) {
    Variables variables{inherited};
    const Run& run = *job.run;
    describe_job(variables, job);
    describe_node(variables, *std::ranges::find(run.shares, run.batch_host, &NodeShare::node));
    lead_to_cluster(variables, surroundings);
    variables.set("SLURM_TASK_PID", script);
    variables.set("ENVIRONMENT", "BATCH");
    variables.set("PWD", job.files->work_dir);
    if (variables.get("TMPDIR").empty()) variables.set("TMPDIR", "/tmp");
    return variables.entries();
}

}  // namespace berth
