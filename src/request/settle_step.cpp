#include "request/settle_step.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "request/settle.h"
#include "syntax/gres.h"
#include "syntax/hostlist.h"

namespace berth {
namespace {

using Form = Rejection::Form;

bool is_typed(const JobOptions& options, std::string_view name) {
    return options.source_of(name) == Source::CommandLine;
}

Parsed<> check_relative(JobOptions& options) {
    if (!options.step.relative) return {};
    if (!options.resources().required_nodes.empty() || !options.resources().excluded_nodes.empty())
        return fail("-r,--relative not allowed with -w,--nodelist or -x,--exclude.");
    if (!options.launch.job) return reject(Form::Fatal, "--relative option invalid for job allocation request");
    return {};
}

/// Returns the node of each task. The request is left with what a job needs to hold them.
Parsed<std::string> settle_arbitrary(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    std::vector<std::string> names = BERTH_TRY(expand_hostlist(resources.required_nodes));
    if (!is_typed(options, "ntasks") && !options.launch.programs) resources.tasks.reset();
    const std::size_t tasks = resources.tasks.value_or(names.size());
    if (tasks == 0 || names.size() < tasks) {
        return fail("Invalid --distribution specification",
                    "an arbitrary one needs a node for each task, in --nodelist or in the file at SLURM_HOSTFILE");
    }
    names.resize(tasks);
    std::map<std::string_view, std::uint32_t> counts;
    std::uint32_t most = 0;
    for (const std::string& name : names) most = std::max(most, ++counts[name]);

    resources.required_nodes = fold_hostlist(names);
    resources.tasks = tasks;
    resources.tasks_per_node.reset();
    resources.min_nodes = resources.max_nodes = counts.size();
    if (!resources.overcommit) {
        const std::uint64_t cpus = std::uint64_t{most} * resources.cpus_per_task.value_or(1);
        resources.min_cpus_per_node = std::clamp<std::uint64_t>(resources.min_cpus_per_node.value_or(0),
                                                                std::min<std::uint64_t>(cpus, max_count), max_count);
    }
    return resources.required_nodes;
}

/// How many tasks fit on the CPUs of "36(x2),24".
std::uint64_t tasks_on(std::string_view cpus_per_node, std::uint32_t cpus_per_task) {
    std::uint64_t tasks = 0;
    for (const std::string_view item : split(cpus_per_node, ',')) {
        const std::size_t open = item.find("(x");
        const std::string_view nodes = open == item.npos ? "1" : item.substr(open + 2, item.size() - open - 3);
        tasks += std::uint64_t{parse_number<std::uint16_t>(item.substr(0, open)).value_or(0)} / cpus_per_task *
                 parse_number<std::uint32_t>(nodes).value_or(0);
    }
    return tasks;
}

/// As in Slurm, -c with no count of tasks fills the job with tasks of that size.
void fill_job(JobOptions& options, Environment environment) {
    ResourceRequest& resources = options.resources();
    const bool has_whole_job = options.source_of("nodes") == Source::Environment && resources.required_nodes.empty() &&
                               resources.constraint.empty();
    if (!is_typed(options, "cpus-per-task") || resources.tasks || resources.tasks_per_node || !has_whole_job) return;
    const std::uint64_t tasks =
        tasks_on(find_variable(environment, "SLURM_JOB_CPUS_PER_NODE").value_or(""), *resources.cpus_per_task);
    if (tasks > resources.min_nodes) resources.tasks = std::min<std::uint64_t>(tasks, max_count);
}

void settle_part_of_job(JobOptions& options) {
    ResourceRequest& resources = options.resources();
    if (resources.tasks && resources.min_nodes && resources.tasks_per_node &&
        resources.tasks_per_node != *resources.tasks / *resources.min_nodes) {
        if (resources.tasks > resources.tasks_per_node) {
            options.warnings.push_back(
                fmt::format("Warning: can't honor --ntasks-per-node set to {} which doesn't match the requested tasks "
                            "{} with the number of requested nodes {}. Ignoring --ntasks-per-node.",
                            *resources.tasks_per_node, *resources.tasks, *resources.min_nodes));
        }
        resources.tasks_per_node.reset();
    }

    // The job's own --cpus-per-task does not count, or the daemon that mpirun starts would hem its ranks in.
    StepRequest& step = options.step;
    const bool sizes_tasks = is_typed(options, "cpus-per-task") || is_typed(options, "cpus-per-gpu");
    if (!options.source_of("whole") && (sizes_tasks || resources.exclusive)) step.exact = true;
    if (!options.source_of("distribution") && step.distribution == Distribution::Block &&
        resources.tasks <= resources.min_nodes && !resources.tasks_per_node)
        step.distribution = Distribution::Cyclic;

    constexpr std::array for_new_jobs{"account",
                                      "begin",
                                      "comment",
                                      "contiguous",
                                      "deadline",
                                      "dependency",
                                      "gpus-per-socket",
                                      "hint",
                                      "hold",
                                      "licenses",
                                      "mail-type",
                                      "mail-user",
                                      "mincpus",
                                      "nice",
                                      "ntasks-per-core",
                                      "ntasks-per-socket",
                                      "partition",
                                      "prefer",
                                      "priority",
                                      "qos",
                                      "reservation",
                                      "signal",
                                      "switches",
                                      "threads-per-core",
                                      "time-min",
                                      "tmp",
                                      "wckey"};
    for (const char* const name : for_new_jobs) {
        if (!is_typed(options, name)) continue;
        options.advice.push_back(
            fmt::format("--{} is for a new job, and this is a step of job {}", name, to_string(*options.launch.job)));
    }
}

void imply_gpu_binding(JobOptions& options) {
    const ResourceRequest& resources = options.resources();
    TaskBinding& binding = options.launch.gpus;
    if (binding.kind != TaskBinding::Kind::Default) return;
    for (const Gres& gpus : parse_gpus(resources.gpus_per_task).value_or(std::vector<Gres>{}))
        binding.count += std::min<std::int64_t>(gpus.count, max_count);
    if (binding.count > 0) {
        binding.kind = TaskBinding::Kind::PerTask;
    } else if (resources.tasks_per_gpu) {
        binding.kind = TaskBinding::Kind::Single;
        binding.count = *resources.tasks_per_gpu;
    }
}

}  // namespace

Parsed<> settle_step(JobOptions& options, Environment environment) {
    StepRequest& step = options.step;
    BERTH_TRY(check_relative(options));
    if (is_typed(options, "exclusive") && is_typed(options, "overlap"))
        return fail("--exclusive and --overlap are mutually exclusive");
    const bool is_arbitrary = step.distribution == Distribution::Arbitrary;
    const std::string node_of_each_task = is_arbitrary ? BERTH_TRY(settle_arbitrary(options)) : "";
    if (options.launch.job) fill_job(options, environment);
    BERTH_TRY(settle_options(options));
    if (options.launch.job) settle_part_of_job(options);
    imply_gpu_binding(options);

    const Submission& submission = options.submission;
    step.name = submission.request.name;
    step.resources = submission.request.resources;
    if (is_arbitrary) step.resources.required_nodes = node_of_each_task;
    step.time_limit = submission.request.time_limit;
    step.submit_line = submission.files.submit_line;
    return {};
}

}  // namespace berth
