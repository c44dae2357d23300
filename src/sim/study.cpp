#include "sim/study.h"

#include "sim/replay.h"

namespace berth::sim {

Result<Study> run_study(Trace trace, const cli::SimOptions& options) {
    Study study{std::move(trace)};
    const auto processors = options.processors ? options.processors : study.trace.processors;
    if (!processors) return fail(study.trace.name + " has no MaxProcs line", "give the pool's size with --processors");
    Machine machine = make_pool(*processors);
    for (const Discipline policy : options.policies.empty() ? std::vector{Discipline::Backfill} : options.policies) {
        set_discipline(machine.site, policy);
        const std::string name{discipline_names[std::to_underlying(policy)]};
        Trial& trial = study.trials.emplace_back(name, name, "", *processors, replay(study.trace, machine));
        trial.metrics = measure(study.trace, trial.schedule, *processors);
    }
    return study;
}

}  // namespace berth::sim
