#include "request/settle.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "model/refusal.h"
#include "syntax/dependency.h"
#include "syntax/gres.h"
#include "syntax/hostlist.h"

namespace berth {
namespace {

using Form = Rejection::Form;

bool is_from_environment(const JobOptions& options, std::string_view name) {
    return options.source_of(name) == Source::Environment;
}

/// A variable gives a default, so it yields to a rival option from anywhere else.
Parsed<> settle_memory(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    const std::array<std::pair<std::string_view, std::optional<Mebibytes>*>, 3> sizes{
        {{"mem", &resources.memory_per_node},
         {"mem-per-cpu", &resources.memory_per_cpu},
         {"mem-per-gpu", &resources.memory_per_gpu}}};
    const bool is_typed = std::ranges::any_of(
        sizes, [&](const auto& size) { return *size.second && !is_from_environment(options, size.first); });
    for (const auto& [name, size] : sizes) {
        if (is_typed && is_from_environment(options, name)) size->reset();
    }
    if (std::ranges::count_if(sizes, [](const auto& size) { return size.second->has_value(); }) > 1) {
        return reject(Form::Fatal, "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.",
                      "one of them may be in an #SBATCH line or an SBATCH_MEM_PER_* variable");
    }
    if (resources.memory_per_cpu == Mebibytes{})
        resources.memory_per_node = std::exchange(resources.memory_per_cpu, std::nullopt);
    return {};
}

std::unexpected<Rejection> invalid_gres(std::string_view slurm_line, std::string hint) {
    return reject(Form::Request,
                  fmt::format("{}{}{}", slurm_line, slurm_line.empty() ? "" : "\n", to_string(Denial::InvalidGres)),
                  std::move(hint));
}

/// Checks the syntax of every list of resources.
Parsed<bool> asks_for_gpus(const ResourceRequest& resources) {
    bool found = false;
    for (const auto& list :
         {parse_gres(resources.gres), parse_gpus(resources.gpus), parse_gpus(resources.gpus_per_node),
          parse_gpus(resources.gpus_per_socket), parse_gpus(resources.gpus_per_task)}) {
        if (!list) return invalid_gres("", list.error().message);
        found = found || std::ranges::count(*list, "gpu", &Gres::name) > 0;
    }
    return found;
}

Parsed<> check_tasks_per_gpu(const ResourceRequest& resources, bool has_gpus) {
    const std::string_view rival = !resources.gpus_per_task.empty()     ? "--gpus-per-task"
                                   : !resources.gpus_per_socket.empty() ? "--gpus-per-socket"
                                   : resources.tasks_per_node           ? "--ntasks-per-node"
                                                                        : "";
    if (!rival.empty())
        return reject(Form::Fatal,
                      fmt::format("{} is mutually exclusive with --ntasks-per-gpu and SLURM_NTASKS_PER_GPU", rival));
    if (!has_gpus && !resources.tasks && !resources.min_nodes)
        return invalid_gres("", "--ntasks-per-gpu needs a count of GPUs, tasks or nodes");
    return {};
}

Parsed<> settle_gpus(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    // A step has its job's unless it says "none".
    const bool is_step = options.launch.job.has_value();
    if (!is_step && equals_ignoring_case(resources.gres, "none")) resources.gres.clear();
    const bool has_gpus = BERTH_TRY(asks_for_gpus(resources)) || is_step;
    if (resources.tasks_per_gpu) BERTH_TRY(check_tasks_per_gpu(resources, has_gpus));

    if (resources.cpus_per_task && is_from_environment(options, "cpus-per-gpu")) resources.cpus_per_gpu.reset();
    if (resources.cpus_per_task && resources.cpus_per_gpu)
        return invalid_gres("--cpus-per-gpu is mutually exclusive with --cpus-per-task", "");
    if (resources.memory_per_gpu && !has_gpus && !resources.tasks_per_gpu) {
        return invalid_gres(fmt::format("Requested mem_per_tres=gres:gpu:{} but did not request any GPU.",
                                        resources.memory_per_gpu->count()),
                            "--mem-per-gpu needs --gpus or one of its relatives");
    }
    if (!resources.gpus_per_socket.empty() && !resources.sockets_per_node) {
        return invalid_gres("--gpus-per-socket option requires --sockets-per-node specification", "");
    }
    const bool has_task_count =
        resources.tasks || resources.tasks_per_node ||
        (resources.min_nodes && resources.min_nodes == resources.max_nodes.value_or(*resources.min_nodes));
    if (!resources.gpus_per_task.empty() && resources.gpus.empty() && !has_task_count && !is_step) {
        return invalid_gres(
            "Failed to validate job spec. --gpus-per-task used without either --gpus or -n/--ntasks is not allowed.",
            "");
    }
    return {};
}

/// A list that does not expand is left for the controller to refuse, as under Slurm.
std::vector<std::string> required_nodes(const ResourceRequest& resources) {
    std::vector<std::string> names = expand_hostlist(resources.required_nodes).value_or(std::vector<std::string>{});
    std::ranges::sort(names, host_less);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
}

Parsed<> settle_nodes(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    std::vector<std::string> names = required_nodes(resources);
    if (names.size() > resources.min_nodes.value_or(0)) resources.min_nodes = names.size();
    if (!resources.min_nodes) return {};
    if (resources.max_nodes && resources.max_nodes < resources.min_nodes) {
        return reject(
            Form::Request,
            fmt::format("invalid number of nodes (-N {}-{})", *resources.min_nodes, *resources.max_nodes),
            fmt::format("--nodelist names {}, and the job gets all of them", counted(std::ssize(names), "node")));
    }
    if (resources.tasks && resources.tasks < resources.min_nodes) {
        options.warnings.push_back(fmt::format("Warning: can't run {0} processes on {1} nodes, setting nnodes to {0}",
                                               *resources.tasks, *resources.min_nodes));
        resources.min_nodes = resources.max_nodes = resources.tasks;
        names.resize(std::min<std::size_t>(names.size(), *resources.tasks));
    }
    if (resources.tasks && resources.max_nodes > resources.tasks) resources.max_nodes = resources.tasks;
    if (!names.empty()) resources.required_nodes = fold_hostlist(names);
    return {};
}

/// Tasks that nobody counted follow from the tasks of a node, or else from the shape asked of one.
Parsed<> settle_tasks(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    const bool has_shape = (resources.min_nodes || options.has_node_shape) &&
                           (resources.sockets_per_node || resources.cores_per_socket || resources.threads_per_core);
    const bool has_node_range = resources.max_nodes > resources.min_nodes;
    if (resources.tasks || resources.tasks_per_gpu || has_node_range || (!resources.tasks_per_node && !has_shape))
        return {};

    std::uint64_t tasks = resources.min_nodes.value_or(1);
    const auto factors = resources.tasks_per_node ? std::vector{resources.tasks_per_node}
                                                  : std::vector{resources.sockets_per_node, resources.cores_per_socket,
                                                                resources.threads_per_core};
    for (const std::optional<std::uint32_t> factor : factors) {
        tasks *= factor.value_or(1);
        if (tasks > max_count) {
            return reject(Form::Submission, std::string{to_string(Denial::TooManyCpus)},
                          fmt::format("a job may have {} tasks at most", max_count));
        }
    }
    resources.tasks = tasks;
    return {};
}

void settle_hint(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    if (options.hint.empty()) return;
    if (resources.threads_per_core || resources.tasks_per_core || options.has_node_shape) {
        options.advice.emplace_back("--hint is ignored beside --threads-per-core, --ntasks-per-core or -B");
        return;
    }
    if (options.hint != "multithread") resources.threads_per_core = 1;
    if (options.hint == "memory_bound") resources.cores_per_socket = 1;
    options.variables["SLURM_HINT"] = options.hint;
}

/// As in Slurm, any kind takes a delay and only one heeds it. A malformed list is the controller's to refuse.
void advise_on_delays(JobOptions& options) {
    const std::string& text = options.submission.dependency;
    if (!text.contains('+')) return;
    const auto is_unheeded = [](const Condition& each) {
        return each.delay > 0s && each.kind != DependencyKind::After;
    };
    if (const auto dependency = parse_dependency(text);
        dependency && std::ranges::any_of(dependency->conditions, is_unheeded))
        options.advice.emplace_back("--dependency: +MINUTES has no effect but in after:ID");
}

}  // namespace

Parsed<> settle_options(JobOptions& options) {
    if (options.quiet && options.verbose)
        return reject(Form::Request, "don't specify both --verbose (-v) and --quiet (-Q)");
    BERTH_TRY(settle_memory(options));
    BERTH_TRY(settle_nodes(options));
    if (!options.launch.job) BERTH_TRY(settle_tasks(options));
    BERTH_TRY(settle_gpus(options));
    settle_hint(options);

    advise_on_delays(options);
    const Submission& submission = options.submission;
    if (!submission.dependency.empty()) options.variables["SLURM_JOB_DEPENDENCY"] = submission.dependency;
    return {};
}

}  // namespace berth
