#include "cli/sacct/record.h"

#include <algorithm>

namespace berth::cli::sacct {

JobState Record::state() const {
    if (step) return state_of(job, *step);
    if (job.ending && job.ending->outcome == JobState::Preempted) return JobState::Preempted;
    return job.state == JobState::Completing && job.ending ? job.ending->outcome : job.state;
}

ExitStatus Record::exit() const {
    if (step) return exit_of(*step);
    // Slurm writes the record of a job that it stops before the script has died.
    const bool ended_itself = job.state == JobState::Failed || job.state == JobState::OutOfMemory;
    return ended_itself ? exit_of(job) : ExitStatus{};
}

Reason Record::reason() const {
    const bool is_ordinary_wait = job.reason == Reason::Priority || job.reason == Reason::Resources;
    return job.run || is_ordinary_wait ? Reason::None : job.reason;
}

std::optional<Time> Record::start() const {
    if (!job.run) return std::nullopt;
    const Time started = step ? step->started : job.run->started;
    return context.truncate_to ? std::clamp(started, context.truncate_to->from, context.truncate_to->until) : started;
}

std::optional<Time> Record::end() const {
    const Boxed<Ending>& ending = step ? step->ending : job.ending;
    const bool has_end = ending && (!step || has_ended(step->state));
    if (context.truncate_to) return std::min(has_end ? ending->time : Time::max(), context.truncate_to->until);
    return has_end ? std::optional{ending->time} : std::nullopt;
}

Duration Record::elapsed() const {
    const Time now = context.notation.now;
    const Duration whole = step ? cli::elapsed(job, *step, now) : job.elapsed(now);
    return context.truncate_to && job.run ? std::clamp(*end() - *start(), 0s, whole) : whole;
}

Duration Record::suspended() const {
    if (!job.run || (step && !is_script(*step))) return 0s;
    const Time until = job.ending ? job.ending->time : context.notation.now;
    return job.run->suspended_for + std::max(0s, until - job.run->suspended_since.value_or(until));
}

Duration Record::waited() const {
    const Time until = job.run ? job.run->started : job.ending ? job.ending->time : context.notation.now;
    return std::max(0s, until - job.eligible.value_or(until));
}

Tres Record::held() const { return step ? step->held : job.run ? job.run->held : Tres{}; }

}  // namespace berth::cli::sacct
