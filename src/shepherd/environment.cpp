#include "shepherd/environment.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/text.h"

namespace berth {
namespace {

/// Each variable that describes a job is set or removed, so that one submitted from another keeps none of that one's.
class Variables {
public:
    explicit Variables(std::string_view entries) {
        for (const std::string_view entry : split(entries, '\0')) {
            if (entry.contains('=')) entries_.insert_or_assign(entry.substr(0, entry.find('=')), entry);
        }
    }

    std::string_view get(std::string_view name) const {
        const auto entry = entries_.find(name);
        return entry == entries_.end() ? "" : std::string_view{entry->second}.substr(name.size() + 1);
    }

    /// Empty text removes the variable.
    void set(std::string_view name, std::string_view text) {
        if (text.empty()) {
            entries_.erase(name);
        } else {
            entries_.insert_or_assign(name, fmt::format("{}={}", name, text));
        }
    }
    void set(std::string_view name, std::int64_t number) { set(name, fmt::to_string(number)); }
    void set(std::string_view name, Mebibytes size) { set(name, size.count()); }
    template <class T>
    void set(std::string_view name, const std::optional<T>& value) {
        value ? set(name, *value) : set(name, "");
    }

    std::vector<std::string> take() {
        std::vector<std::string> all;
        all.reserve(entries_.size());
        for (auto& [name, entry] : entries_) all.push_back(std::move(entry));
        return all;
    }

private:
    std::map<std::string_view, std::string> entries_;
};

template <class T>
std::optional<T> only_if(bool condition, T value) {
    return condition ? std::optional{value} : std::nullopt;
}

/// "36(x2),24".
template <class Count>
std::string per_node(const Run& run, Count count_of) {
    std::vector<std::string> pieces;
    for (auto first = run.shares.begin(); first != run.shares.end();) {
        const std::uint32_t count = count_of(*first);
        const auto end =
            std::find_if(first, run.shares.end(), [&](const NodeShare& share) { return count_of(share) != count; });
        pieces.push_back(end - first == 1 ? fmt::to_string(count) : fmt::format("{}(x{})", count, end - first));
        first = end;
    }
    return join(pieces, ",");
}

void name_job(Variables& variables, const Job& job) {
    for (const char* const name : {"SLURM_JOB_ID", "SLURM_JOBID"}) variables.set(name, std::to_underlying(job.id));
    variables.set("SLURM_JOB_NAME", job.request().name);
    variables.set("SLURM_JOB_USER", job.owner().user);
    variables.set("SLURM_JOB_UID", std::to_underlying(job.owner().uid));
    variables.set("SLURM_JOB_GID", std::to_underlying(job.owner().gid));
    variables.set("SLURM_JOB_ACCOUNT", job.request().account);
    variables.set("SLURM_JOB_QOS", job.request().qos);
    variables.set("SLURM_JOB_PARTITION", job.run->partition);
    variables.set("SLURM_SUBMIT_DIR", job.files->submit_dir);
    variables.set("SLURM_SUBMIT_HOST", job.owner().host);
    variables.set("SLURM_RESTART_COUNT", only_if(job.restarts > 0, job.restarts));

    const bool is_task = static_cast<bool>(job.array);
    const ArrayPart part = is_task ? *job.array : ArrayPart{};
    variables.set("SLURM_ARRAY_JOB_ID", only_if(is_task, std::to_underlying(part.array)));
    variables.set("SLURM_ARRAY_TASK_ID", part.task);
    variables.set("SLURM_ARRAY_TASK_COUNT", only_if(is_task, part.count));
    variables.set("SLURM_ARRAY_TASK_MIN", only_if(is_task, part.min));
    variables.set("SLURM_ARRAY_TASK_MAX", only_if(is_task, part.max));
    variables.set("SLURM_ARRAY_TASK_STEP", only_if(is_task, part.step));
}

void repeat_request(Variables& variables, const ResourceRequest& asked) {
    variables.set("SLURM_NTASKS_PER_NODE", asked.tasks_per_node);
    variables.set("SLURM_NTASKS_PER_SOCKET", asked.tasks_per_socket);
    variables.set("SLURM_NTASKS_PER_CORE", asked.tasks_per_core);
    variables.set("SLURM_NTASKS_PER_GPU", asked.tasks_per_gpu);
    variables.set("SLURM_CPUS_PER_TASK", asked.cpus_per_task);
    variables.set("SLURM_CPUS_PER_GPU", asked.cpus_per_gpu);
    variables.set("SLURM_THREADS_PER_CORE", asked.threads_per_core);
    variables.set("SLURM_MEM_PER_GPU", asked.memory_per_gpu);
    variables.set("SLURM_GPUS", asked.gpus);
    variables.set("SLURM_GPUS_PER_NODE", asked.gpus_per_node);
    variables.set("SLURM_GPUS_PER_SOCKET", asked.gpus_per_socket);
    variables.set("SLURM_GPUS_PER_TASK", asked.gpus_per_task);
    variables.set("SLURM_OVERCOMMIT", only_if(asked.overcommit, 1));
}

void describe_allocation(Variables& variables, const Run& run, const ResourceRequest& asked) {
    for (const char* const name : {"SLURM_JOB_NODELIST", "SLURM_NODELIST"}) variables.set(name, run.node_list);
    for (const char* const name : {"SLURM_JOB_NUM_NODES", "SLURM_NNODES"}) variables.set(name, run.held.nodes);
    variables.set("SLURM_NODE_ALIASES", "(null)");
    variables.set("SLURM_JOB_CPUS_PER_NODE", per_node(run, [](const NodeShare& share) { return share.cpus.size(); }));
    variables.set("SLURM_MEM_PER_CPU", run.memory_per_cpu);
    variables.set("SLURM_MEM_PER_NODE", run.memory_per_node == Mebibytes{0} ? std::nullopt : run.memory_per_node);

    // A job that did not count its tasks has room for as many as its CPUs allow.
    const bool counts_tasks = asked.tasks || asked.tasks_per_node || asked.tasks_per_gpu;
    for (const char* const name : {"SLURM_NTASKS", "SLURM_NPROCS"})
        variables.set(name, only_if(counts_tasks, run.tasks));
    variables.set("SLURM_TASKS_PER_NODE", per_node(run, [&](const NodeShare& share) {
                      return counts_tasks ? share.tasks
                                          : std::max(1U, share.cpus.size() / asked.cpus_per_task.value_or(1));
                  }));
}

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
    variables.set("SLURM_GPUS_ON_NODE", only_if(!gpus.empty(), gpus.size()));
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
    name_job(variables, job);
    repeat_request(variables, job.request().resources);
    describe_allocation(variables, run, job.request().resources);
    describe_node(variables, *std::ranges::find(run.shares, run.batch_host, &NodeShare::node));
    lead_to_cluster(variables, surroundings);
    variables.set("SLURM_TASK_PID", script);
    variables.set("ENVIRONMENT", "BATCH");
    variables.set("PWD", job.files->work_dir);
    if (variables.get("TMPDIR").empty()) variables.set("TMPDIR", "/tmp");
    return variables.take();
}

}  // namespace berth
