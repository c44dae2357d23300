#include "model/variables.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

template <class T>
std::optional<T> only_if(bool condition, T value) {
    return condition ? std::optional{value} : std::nullopt;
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
    variables.set("SLURM_JOB_RESERVATION", job.run->reservation);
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
    variables.set("SLURM_MEM_PER_CPU", run.memory_per_cpu);
    variables.set("SLURM_MEM_PER_NODE", run.memory_per_node == Mebibytes{0} ? std::nullopt : run.memory_per_node);

    // A job that did not count its tasks has room for as many as its CPUs allow.
    const bool counts_tasks = asked.tasks || asked.tasks_per_node || asked.tasks_per_gpu;
    for (const char* const name : {"SLURM_NTASKS", "SLURM_NPROCS"})
        variables.set(name, only_if(counts_tasks, run.tasks));
    std::vector<std::uint32_t> cpus;
    std::vector<std::uint32_t> tasks;
    for (const NodeShare& share : run.shares) {
        cpus.push_back(share.cpus.size());
        tasks.push_back(counts_tasks ? share.tasks : std::max(1U, cpus.back() / asked.cpus_per_task.value_or(1)));
    }
    variables.set("SLURM_JOB_CPUS_PER_NODE", fold_counts(cpus));
    variables.set("SLURM_TASKS_PER_NODE", fold_counts(tasks));
}

}  // namespace

Variables::Variables(std::string_view entries) {
    for (const std::string_view entry : split(entries, '\0')) put(entry);
}

std::string_view Variables::get(std::string_view name) const {
    const auto entry = values_.find(name);
    return entry == values_.end() ? "" : std::string_view{entry->second};
}

void Variables::set(std::string_view name, std::string_view text) {
    if (text.empty()) {
        values_.erase(std::string{name});
    } else {
        values_.insert_or_assign(std::string{name}, text);
    }
}

void Variables::set(std::string_view name, std::int64_t number) { set(name, std::to_string(number)); }

void Variables::put(std::string_view entry) {
    if (const std::size_t equals = entry.find('='); equals != entry.npos)
        values_.insert_or_assign(std::string{entry.substr(0, equals)}, entry.substr(equals + 1));
}

std::vector<std::string> Variables::entries() const {
    std::vector<std::string> all;
    all.reserve(values_.size());
    for (const auto& [name, value] : values_) all.emplace_back(name).append(1, '=').append(value);
    return all;
}

void describe_job(Variables& variables, const Job& job) {
    name_job(variables, job);
    repeat_request(variables, job.request().resources);
    describe_allocation(variables, *job.run, job.request().resources);
}

std::string fold_counts(std::span<const std::uint32_t> counts) {
    std::vector<std::string> pieces;
    for (auto first = counts.begin(); first != counts.end();) {
        const auto end = std::find_if(first, counts.end(), [&](std::uint32_t count) { return count != *first; });
        pieces.push_back(end - first == 1 ? std::to_string(*first) : fmt::format("{}(x{})", *first, end - first));
        first = end;
    }
    return join(pieces, ",");
}

}  // namespace berth
