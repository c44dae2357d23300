#include "cli/berth/outer_slurm.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/format.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/job_front_end.h"
#include "syntax/hostlist.h"

namespace berth::cli {
namespace {

constexpr auto outer_prefixes = std::to_array<std::string_view>({"SLURM_", "SLURMD_", "SBATCH_", "SALLOC_", "SRUN_"});
constexpr auto kept_names =
    std::to_array<std::string_view>({"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_TIME_FORMAT"});
/// Slurm sets these for a job with GPUs. Any other job has the user's own.
constexpr auto gpu_names = std::to_array<std::string_view>(
    {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"});

bool is_shell_name(std::string_view name) {
    return std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; });
}

/// Each of Berth's commands is a link to `berth`.
bool is_slurms(const std::string& program) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(program, error);
    return !error && real.filename() != "berth" && ::access(program.c_str(), X_OK) == 0;
}

}  // namespace

Variables own_variables() {
    Variables variables{""};
    for (const char* const entry : own_environment()) variables.put(entry);
    return variables;
}

std::vector<std::string> outer_variables(const Variables& variables) {
    const bool has_gpus = !variables.get("SLURM_GPUS_ON_NODE").empty();
    std::vector<std::string> names;
    for (const std::string& entry : variables.entries()) {
        std::string name = entry.substr(0, entry.find('='));
        const bool is_outer =
            std::ranges::any_of(outer_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
            (has_gpus && std::ranges::count(gpu_names, name) > 0);
        if (is_outer && is_shell_name(name) && std::ranges::count(kept_names, name) == 0)
            names.push_back(std::move(name));
    }
    return names;
}

Result<OuterSlurm> OuterSlurm::find(const Variables& variables, const Allotment& allotment) {
    const std::vector<std::string_view> folders = split(variables.get("PATH"), ':');
    const auto folder = std::ranges::find_if(folders, [](std::string_view each) {
        return each.starts_with('/') && is_slurms(fmt::format("{}/srun", each));
    });
    if (folder == folders.end()) return fail("Slurm's srun is not on PATH", "it may come after Berth's");

    OuterSlurm slurm;
    slurm.folder_ = *folder;
    slurm.job_ = allotment.job;
    for (const Allotment::Share& share : allotment.shares) slurm.nodes_.push_back(share.node);
    // With the job's counts of tasks and CPUs, srun would give the step only a part of each node.
    Variables plain = variables;
    for (const std::string& name : outer_variables(variables)) plain.set(name, "");
    plain.set("SLURM_JOB_ID", allotment.job);
    slurm.environment_ = plain.entries();
    return slurm;
}

std::vector<std::string> OuterSlurm::srun_command(std::span<const std::string> words) const {
    std::vector<std::string> command{"srun", "--job-name=berth", fmt::format("--nodes={}", nodes_.size()),
                                     fmt::format("--ntasks={}", nodes_.size()), "--ntasks-per-node=1", "--overlap",
                                     "--mem=0", "--cpu-bind=none", "--mpi=none",
                                     // The others go on without a node that fails.
                                     "--no-kill", "--kill-on-bad-exit=0", "--wait=0", own_folder() + "/berthd"};
    command.insert(command.end(), words.begin(), words.end());
    return command;
}

Result<pid_t> OuterSlurm::start_on_nodes(std::span<const std::string> words, std::array<int, 3> descriptors) const {
    return spawn(folder_ + "/srun", srun_command(words), environment_, descriptors);
}

Result<std::string> OuterSlurm::run_on_nodes(std::span<const std::string> words) const {
    return run(srun_command(words));
}

decltype(Whereabouts::addresses) OuterSlurm::addresses() const {
    const std::string table =
        run({"sinfo", "--all", "--noheader", "--Node", "--format=%N|%o", "--nodes=" + fold_hostlist(nodes_)})
            .value_or("");
    decltype(Whereabouts::addresses) found;
    for (const std::string_view row : split(table, '\n')) {
        if (const auto fields = split(row, '|'); fields.size() == 2 && !fields[1].empty())
            found.emplace(fields[0], fields[1]);
    }
    return found;
}

Result<std::string> OuterSlurm::run(std::vector<std::string> command) const {
    const std::string program = fmt::format("{}/{}", folder_, command.front());
    Finished finished = BERTH_TRY(run_to_end(program, std::move(command), environment_));
    if (!finished.has_succeeded)
        return fail(fmt::format("{} failed in job {}", program, job_), std::string{trim(finished.output)});
    return std::move(finished.output);
}

}  // namespace berth::cli
