#include "request/inheritance.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"
#include "request/scan.h"

namespace berth {
namespace {

/// A step may use all of these without asking. If it asked, it would hold them against other steps.
constexpr std::string_view of_whole_job = "job-name,mem,mem-per-cpu,mem-per-gpu,gpus,gpus-per-node,gpus-per-socket";

/// These say nothing of another job.
constexpr std::string_view of_own_job =
    "nodes,ntasks,cpus-per-task,ntasks-per-node,ntasks-per-socket,ntasks-per-core,ntasks-per-gpu,cpus-per-gpu,"
    "gpus-per-task,threads-per-core,overcommit";

struct Rivalry {
    std::string_view inherited;
    std::string_view yields_to;
};

constexpr auto rivalries = std::to_array<Rivalry>({
    {"nodes", "relative,exclude"},
    {"cpus-per-task", "cpus-per-gpu"},
    {"gpus-per-task", "gres,gpus,gpus-per-node,gpus-per-socket,ntasks-per-gpu"},
    {"ntasks-per-gpu", "ntasks,ntasks-per-node,gpus-per-task,gpus-per-socket"},
    {"ntasks-per-node", "ntasks-per-gpu"},
});

std::optional<std::string> job_in(std::span<const OptionUse> uses) {
    for (const OptionUse& use : uses | std::views::reverse) {
        if (has_option({&use, 1}, "jobid")) return use.text;
    }
    return std::nullopt;
}

}  // namespace

void limit_inheritance(std::vector<OptionUse>& inherited, std::span<const OptionUse> typed) {
    const auto drop = [&](std::string_view names) {
        for (const std::string_view name : split(names, ','))
            std::erase_if(inherited, [&](const OptionUse& use) { return use.option->name == name; });
    };
    std::erase_if(inherited, [](const OptionUse& use) {
        return use.text.empty() && use.option->argument.kind >= JobOption::Argument::Kind::Required;
    });
    const std::optional<std::string> around = job_in(inherited);
    const std::optional<std::string> named = job_in(typed);
    if (!around && !named)
        std::erase_if(inherited, [](const OptionUse& use) { return use.origin == "SLURM_STEP_GRES"; });
    if (!around) return;

    drop(of_whole_job);
    if (named.value_or(*around) != *around || has_option(typed, "test-only")) {
        drop(of_own_job);
        drop("jobid");
    }
    for (const auto& [name, rivals] : rivalries) {
        const auto is_typed = [&](std::string_view rival) { return has_option(typed, rival); };
        if (std::ranges::any_of(split(rivals, ','), is_typed)) drop(name);
    }
}

}  // namespace berth
