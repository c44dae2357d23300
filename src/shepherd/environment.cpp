#include "shepherd/environment.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace berth {
namespace {

void set_visible_gpus(Variables& variables, const IndexSet& gpus) {
    for (const char* const name :
         {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"})
        variables.set(name, gpus.to_list());
}

/// `list_name` is the variable that gives the GPUs by the node's numbers.
void describe_node(Variables& variables, const Assignment& assignment, const std::string& node, const IndexSet& cpus,
                   const IndexSet& gpus, std::string_view list_name) {
    for (const char* const name : {"SLURMD_NODENAME", "SLURM_TOPOLOGY_ADDR"}) variables.set(name, node);
    variables.set("SLURM_TOPOLOGY_ADDR_PATTERN", "node");
    variables.set("SLURM_CPUS_ON_NODE", cpus.size());
    variables.set("SLURM_PRIO_PROCESS", "0");

    // A choice of devices that the user made, and not an earlier job or step, stands where Berth has made none.
    if (gpus.empty() && variables.get("SLURM_GPUS_ON_NODE").empty()) return;
    variables.set(list_name, gpus.to_list());
    variables.set("SLURM_GPUS_ON_NODE", gpus.empty() ? std::nullopt : std::optional{gpus.size()});
    show_gpus(variables, assignment, node, gpus);
}

void lead_to_cluster(Variables& variables, const Assignment& assignment) {
    const Surroundings& surroundings = assignment.surroundings;
    variables.set("SLURM_CLUSTER_NAME", assignment.cluster);
    variables.set("SLURM_CONF", assignment.configuration);
    variables.set("BERTH_STATE_DIR", surroundings.state_dir);
    variables.set("BERTH_HOST", surroundings.real_host);
    variables.set("BERTH_EMULATED", assignment.is_emulated ? "1" : "");
    const std::string_view path =
        variables.get("PATH").empty() ? "/usr/local/bin:/usr/bin:/bin" : variables.get("PATH");
    if (std::ranges::count(split(path, ':'), surroundings.commands) == 0)
        variables.set("PATH", fmt::format("{}:{}", surroundings.commands, path));
    if (variables.get("TMPDIR").empty()) variables.set("TMPDIR", "/tmp");
}

}  // namespace

Variables script_environment(const Assignment& assignment, std::string_view inherited) {
    Variables variables{inherited};
    const Job& job = assignment.job;
    const NodeShare& share = assignment.share_on(job.run->batch_host);
    describe_job(variables, job);
    describe_node(variables, assignment, share.node, share.cpus, gpus_in(share.gres), "SLURM_JOB_GPUS");
    lead_to_cluster(variables, assignment);
    for (const char* const name : {"SLURM_NODEID", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_GTIDS"})
        variables.set(name, "0");
    // A job that a task submits is not part of that task's step.
    for (const char* const name : {"SLURM_STEP_ID", "SLURM_STEPID", "SLURM_STEP_NODELIST", "SLURM_STEP_NUM_NODES",
                                   "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", "SLURM_STEP_GPUS"})
        variables.set(name, "");
    variables.set("HOSTNAME", share.node);
    variables.set("ENVIRONMENT", "BATCH");
    variables.set("PWD", job.files->work_dir);
    return variables;
}

Variables step_environment(const Assignment& assignment, const Step& step, std::uint32_t place,
                           std::string_view inherited, bool keeps_job_counts) {
    Variables variables{inherited};
    const StepShare& share = step.shares[place];
    // What a script has changed of its own job's variables, its steps see changed.
    if (variables.get("SLURM_JOB_ID") != fmt::to_string(assignment.job.id)) describe_job(variables, assignment.job);
    describe_node(variables, assignment, share.node, share.cpus, gpus_in(share.gres), "SLURM_STEP_GPUS");
    lead_to_cluster(variables, assignment);

    std::vector<std::uint32_t> counts;
    counts.reserve(step.shares.size());
    for (const StepShare& each : step.shares) counts.push_back(each.ranks.size());
    for (const char* const name : {"SLURM_STEP_ID", "SLURM_STEPID"}) variables.set(name, std::to_underlying(step.id));
    variables.set("SLURM_STEP_NODELIST", step.node_list);
    variables.set("SLURM_STEP_NUM_NODES", step.held.nodes);
    variables.set("SLURM_STEP_NUM_TASKS", step.tasks);
    variables.set("SLURM_STEP_TASKS_PER_NODE", fold_counts(counts));
    variables.set("SLURM_NODEID", place);
    variables.set("SLURM_GTIDS", share.ranks.to_list());
    if (step.cpus_per_task > 1 || !variables.get("SLURM_CPUS_PER_TASK").empty())
        variables.set("SLURM_CPUS_PER_TASK", step.cpus_per_task);
    if (keeps_job_counts) return variables;
    for (const char* const name : {"SLURM_NTASKS", "SLURM_NPROCS"}) variables.set(name, step.tasks);
    variables.set("SLURM_NNODES", step.held.nodes);
    variables.set("SLURM_TASKS_PER_NODE", fold_counts(counts));
    return variables;
}

Variables site_program_environment(const Assignment& assignment, const std::string& node, std::string_view context) {
    Variables variables{""};
    const Job& job = assignment.job;
    const IndexSet gpus = gpus_in(assignment.share_on(node).gres);
    describe_job(variables, job);
    lead_to_cluster(variables, assignment);
    variables.set("SLURM_SCRIPT_CONTEXT", context);
    variables.set("SLURMD_NODENAME", node);
    variables.set("SLURM_UID", std::to_underlying(job.owner().uid));
    variables.set("SLURM_JOB_WORK_DIR", job.files->work_dir);
    variables.set("SLURM_JOB_CONSTRAINTS", job.request().resources.constraint);
    variables.set("SLURM_JOB_GPUS", gpus.to_list());
    // They run outside the job's cgroup.
    set_visible_gpus(variables, assignment.devices().as_driver_counts(node, gpus, false));
    return variables;
}

void show_gpus(Variables& variables, const Assignment& assignment, const std::string& node, const IndexSet& gpus) {
    set_visible_gpus(variables, assignment.devices().as_driver_counts(node, gpus, assignment.cgroup.hides_devices()));
}

}  // namespace berth
