#include "sim/study.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "sim/figures.h"
#include "sim/progress.h"
#include "sim/recorded.h"
#include "sim/replay.h"

namespace berth::sim {
namespace {

bool has_recorded_start(const TraceJob& job) { return job.recorded_wait.has_value(); }

Result<Machine> pool_for(const Trace& trace, std::optional<std::uint32_t> processors) {
    if (!processors) processors = trace.processors;
    if (processors) return make_pool(*processors);
    if (!std::ranges::all_of(trace.jobs, has_recorded_start)) {
        return fail(trace.name + " tells neither the size of its machine nor when every job started",
                    "give the size with --processors, or the site's slurm.conf with --config");
    }
    Machine pool = make_pool(std::min<std::uint64_t>(peak_processors(recorded_schedule(trace)), max_count));
    pool.notes.emplace_back(
        "the pool has the most processors that the trace's jobs held at once; --processors or --config gives the real "
        "size");
    return pool;
}

Result<std::vector<Machine>> machines_for(const Trace& trace, const cli::SimOptions& options) {
    std::vector<Machine> machines;
    machines.reserve(options.configurations.size());
    for (const std::string& path : options.configurations) machines.push_back(BERTH_TRY(load_machine(path, trace)));
    if (machines.empty()) machines.push_back(BERTH_TRY(pool_for(trace, options.processors)));
    return machines;
}

/// The files' names or their folders', if those tell them apart.
std::vector<std::string> short_names(const std::vector<std::string>& paths) {
    using std::filesystem::path;
    for (const bool by_folder : {false, true}) {
        std::vector<std::string> names;
        names.reserve(paths.size());
        for (const path each : paths) names.push_back((by_folder ? each.parent_path() : each).filename());
        if (const std::set distinct(names.begin(), names.end());
            distinct.size() == names.size() && !distinct.contains(""))
            return names;
    }
    return paths;
}

Trial try_out(const Trace& trace, const Machine& machine, const std::string& machine_name,
              const cli::SimOptions& options) {
    Trial trial{.policy = std::string{discipline_names[std::to_underlying(discipline_of(machine.site))]},
                .configuration = machine.configuration,
                .processors = machine.processors};
    trial.label = machine_name.empty() ? trial.policy : fmt::format("{} {}", machine_name, trial.policy);
    Progress progress{trial.label, trace.jobs.size()};
    trial.schedule = replay(trace, machine, options.checks_forecasts, [&](std::size_t done) { progress.show(done); });
    return trial;
}

std::unexpected<Error> nothing_to_report(std::string message, const Dropped& dropped) {
    std::string hint;
    for (const auto& [reason, tally] : dropped.by_reason()) {
        hint += fmt::format("{}{} dropped: {}", hint.empty() ? "" : "\n", format_count(tally.jobs), reason);
        if (!tally.detail.empty()) hint += fmt::format(" (job {}: {})", tally.first_job, tally.detail);
    }
    return fail(std::move(message), std::move(hint));
}

}  // namespace

Result<Study> run_study(Trace trace, const cli::SimOptions& options) {
    if (trace.jobs.empty()) return nothing_to_report(trace.name + " has no jobs to replay", trace.dropped);
    if (options.adds_recorded && std::ranges::none_of(trace.jobs, has_recorded_start))
        return fail(trace.name + " does not tell when any job started", "leave out --recorded");
    const std::vector<Machine> machines = BERTH_TRY(machines_for(trace, options));
    const std::vector<std::string> names =
        machines.size() > 1 ? short_names(options.configurations) : std::vector<std::string>{""};

    Study study{std::move(trace)};
    for (std::size_t place = 0; place < machines.size(); ++place) {
        const Machine& machine = machines[place];
        study.notes.insert(study.notes.end(), machine.notes.begin(), machine.notes.end());
        if (options.policies.empty()) study.trials.push_back(try_out(study.trace, machine, names[place], options));
        for (const Discipline policy : options.policies) {
            Machine changed = machine;
            // The site's own policy keeps its own depth.
            if (policy != discipline_of(machine.site)) set_discipline(changed.site, policy);
            study.trials.push_back(try_out(study.trace, changed, names[place], options));
        }
    }
    if (std::ranges::all_of(study.trials, [](const Trial& trial) {
            return std::ranges::none_of(trial.schedule.slots, &std::optional<Slot>::has_value);
        }))
        return nothing_to_report(fmt::format("no job of {} could run", study.trace.name),
                                 study.trials.front().schedule.dropped);

    if (options.adds_recorded) {
        Schedule recorded = recorded_schedule(study.trace);
        const std::uint64_t processors = study.trace.processors
                                             ? *study.trace.processors
                                             : std::max(machines.front().processors, peak_processors(recorded));
        study.trials.emplace_back("recorded", "recorded", "", processors, std::move(recorded));
    }
    for (Trial& trial : study.trials) trial.metrics = measure(study.trace, trial.schedule, trial.processors);
    return study;
}

}  // namespace berth::sim
