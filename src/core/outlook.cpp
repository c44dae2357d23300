#include "core/outlook.h"

#include <algorithm>

#include "core/waiting.h"

namespace berth {
namespace {

/// So many of the jobs ahead are placed one by one. The rest, up to the second number, count by their CPU time.
constexpr std::size_t most_placed = 64;
constexpr std::size_t most_counted = 20'000;

Duration likely_length(const Job& job, Duration limit) {
    return job.likely_run == 0s ? limit : std::min(job.likely_run, limit);
}

/// One that has outlived the guess is given as long again as it has had.
Time likely_end(const Job& job, Time latest, Time now) {
    const Duration elapsed = job.elapsed(now);
    const Duration guess = likely_length(job, job.time_limit);
    return std::min(latest, now + std::max(1s, guess > elapsed ? guess - elapsed : elapsed));
}

/// With only the running jobs that take something which the shape could use.
Calendar likely_calendar(const State& state, const Shape& shape) {
    const Planner& planner = state.planner();
    Calendar calendar{state.layout->inventory};
    for (const JobId id : planner.running()) {
        const Booking& held = planner.holding(id);
        const auto is_usable = [&](const Grant& grant) { return shape.eligible->contains(grant.node); };
        if (held.licences.empty() && std::ranges::none_of(held.placement, is_usable)) continue;
        Booking booking = held;
        booking.when.until = likely_end(*state.jobs.find(id), held.when.until, state.now);
        calendar.book(booking);
    }
    for (const NodeIndex node : planner.calendar().available().shared_with(*shape.eligible))
        calendar.set_available(node, true);
    return calendar;
}

double cpus_for(const State& state, const Shape& shape) {
    double cpus = 0;
    for (const NodeIndex node : state.planner().calendar().available().shared_with(*shape.eligible))
        cpus += state.site()[node].cpus;
    return cpus;
}

}  // namespace

const Booking* promise_to(const State& state, JobId job, std::size_t option) {
    const auto& plan = state.planner().full_plan(state.now);
    const auto own = std::ranges::find_if(plan, [&](const Planner::Promise& each) {
        return each.entry.rank.job == job && each.entry.rank.option == option;
    });
    return own == plan.end() ? nullptr : &own->booking;
}

std::optional<Booking> planned_start(const State& state, JobId job, std::size_t option) {
    if (const Booking* const own = promise_to(state, job, option)) return *own;
    const Option& way = state.planner().queue().find(job)->options[option];
    return state.planner().calendar().earliest_fit(*way.shape, state.now, way.limit);
}

std::optional<Time> likely_start(const State& state, JobId job, std::size_t option) {
    const Booking* const promise = promise_to(state, job, option);
    const Queue& queue = state.planner().queue();
    const Option& way = queue.find(job)->options[option];
    const Rank rank = queue.rank(job, option);
    Calendar calendar = likely_calendar(state, *way.shape);

    std::size_t ahead = 0;
    double unplaced_work = 0;
    Time last_start = state.now;
    queue.walk([&](const Queue::Entry& entry) {
        if (!(entry.rank < rank) || ahead == most_counted) return Queue::Next::Stop;
        if (entry.rank.job == job) return Queue::Next::Entry;
        if (entry.shape->lane != way.shape->lane) return Queue::Next::Lane;
        if (!entry.shape->eligible->meets(*way.shape->eligible)) return Queue::Next::Group;
        const Job& other = *state.jobs.find(entry.rank.job);
        const Duration length = likely_length(other, entry.limit);
        std::uint32_t tasks = task_count(other);
        for (; tasks > 0 && ahead < most_placed; --tasks, ++ahead) {
            const auto booking = calendar.earliest_fit(*entry.shape, state.now, length);
            if (!booking) return Queue::Next::Group;
            calendar.book(*booking);
            last_start = booking->when.from;
        }
        unplaced_work += tasks * amount_of(entry.shape->least, "cpu") * static_cast<double>(length.count());
        ahead += tasks > 0 ? 1 : 0;
        return Queue::Next::Entry;
    });
    if (ahead == most_counted) return std::nullopt;

    const Time from = state.site().backfill ? state.now : last_start;
    const auto booking = calendar.earliest_fit(*way.shape, from, likely_length(*state.jobs.find(job), way.limit));
    if (!booking) return std::nullopt;
    const double delay = std::min<double>(unplaced_work / cpus_for(state, *way.shape), unlimited.count());
    const Time start = std::min(booking->when.from + Duration{static_cast<std::int64_t>(delay)},
                                promise != nullptr ? promise->when.from : Time::max());
    return is_foreseeable(start, state.now) ? std::optional{start} : std::nullopt;
}

}  // namespace berth
