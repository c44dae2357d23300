#include "cli/sacct/record.h"

#include <algorithm>

#include "base/text.h"

namespace berth::cli::sacct {
namespace {

std::int64_t units_in(const NodeShare& share, const Gres& tracked) {
    std::int64_t count = 0;
    for (const GresUse& use : share.gres) {
        if (use.gres.name == tracked.name &&
            (tracked.type.empty() || equals_ignoring_case(use.gres.type, tracked.type)))
            count += use.gres.count;
    }
    return count;
}

/// A step knows only how its own process ended, not why.
JobState step_state(const Job& job) {
    if (!has_ended(job.state)) return job.state == JobState::Suspended ? job.state : JobState::Running;
    if (job.state == JobState::OutOfMemory) return job.state;
    const ExitStatus exit = exit_of(job);
    if (exit.signal != 0 || job.state == JobState::NodeFail) return JobState::Cancelled;
    return exit.code != 0 || job.state == JobState::Failed ? JobState::Failed : JobState::Completed;
}

}  // namespace

JobState Record::state() const {
    if (is_step) return step_state(job);
    return job.state == JobState::Completing && job.ending ? job.ending->outcome : job.state;
}

ExitStatus Record::exit() const {
    // Slurm writes the record of a job that it stops before the script has died.
    const bool ended_itself = job.state == JobState::Failed || job.state == JobState::OutOfMemory;
    return is_step || ended_itself ? exit_of(job) : ExitStatus{};
}

Reason Record::reason() const {
    const bool is_ordinary_wait = job.reason == Reason::Priority || job.reason == Reason::Resources;
    return job.run || is_ordinary_wait ? Reason::None : job.reason;
}

std::optional<Time> Record::start() const {
    if (!job.run) return std::nullopt;
    if (!context.truncate_to) return job.run->started;
    return std::clamp(job.run->started, context.truncate_to->from, context.truncate_to->until);
}

std::optional<Time> Record::end() const {
    const bool has_end = job.ending && (!is_step || has_ended(job.state));
    if (context.truncate_to) return std::min(has_end ? job.ending->time : Time::max(), context.truncate_to->until);
    return has_end ? std::optional{job.ending->time} : std::nullopt;
}

Duration Record::elapsed() const {
    const Duration whole = job.elapsed(context.notation.now);
    return context.truncate_to && job.run ? std::clamp(*end() - *start(), 0s, whole) : whole;
}

Duration Record::suspended() const {
    if (!job.run) return 0s;
    const Time until = job.ending ? job.ending->time : context.notation.now;
    return job.run->suspended_for + std::max(0s, until - job.run->suspended_since.value_or(until));
}

Duration Record::waited() const {
    const Time until = job.run ? job.run->started : job.ending ? job.ending->time : context.notation.now;
    return std::max(0s, until - job.eligible.value_or(until));
}

Tres Record::held() const {
    if (!job.run) return {};
    Tres tres = job.run->held;
    const auto share = std::ranges::find(job.run->shares, job.run->batch_host, &NodeShare::node);
    if (!is_step || share == job.run->shares.end()) return tres;
    tres.nodes = 1;
    tres.cpus = share->cpus.size();
    tres.memory = share->memory;
    for (Gres& gres : tres.gres) gres.count = units_in(*share, gres);
    return tres;
}

const Usage* Record::usage() const {
    const bool is_measured = context.with_steps && job.run && job.ending && job.ending->usage != Usage{};
    return is_measured ? &job.ending->usage : nullptr;
}

}  // namespace berth::cli::sacct
