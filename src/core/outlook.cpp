#include "core/outlook.h"

#include <algorithm>

namespace berth {
namespace {

/// So many of the jobs ahead are placed one by one. The rest, up to the second number, count by their CPU time.
constexpr std::size_t most_placed = 64;
constexpr std::size_t most_counted = 5000;
/// Each running job is booked again, which for more would hold up the controller.
constexpr std::size_t most_running = 25'000;
/// Placing stops sooner on a large cluster, where it costs more and CPU time tells more.
constexpr std::uint64_t most_nodes_examined = 20'000;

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

/// Those that could take a node which it needs, in order, unless they are too many to tell anything from.
std::optional<std::vector<Queue::Entry>> rivals_of(const Queue& queue, Rank rank, const Shape& shape) {
    std::vector<Queue::Entry> rivals;
    std::size_t looks = 0;
    queue.walk([&](const Queue::Entry& entry) {
        if (!(entry.rank < rank) || ++looks > most_counted) return Queue::Next::Stop;
        if (entry.shape->lane != shape.lane) return Queue::Next::Lane;
        if (!entry.shape->eligible->meets(*shape.eligible)) return Queue::Next::Group;
        if (entry.rank.job != rank.job) rivals.push_back(entry);
        return Queue::Next::Entry;
    });
    return looks > most_counted ? std::nullopt : std::optional{std::move(rivals)};
}

}  // namespace

Forecast forecast_of(const Booking& booking, const Inventory& inventory) {
    std::vector<NodeIndex> nodes;
    nodes.reserve(booking.placement.size());
    for (const Grant& grant : booking.placement) nodes.push_back(grant.node);
    return {booking.when.from, inventory.names(nodes)};
}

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
    if (state.planner().running_count() > most_running) return std::nullopt;
    const Booking* const promise = promise_to(state, job, option);
    const Queue& queue = state.planner().queue();
    const Option& way = queue.find(job)->options[option];
    const auto rivals = rivals_of(queue, queue.rank(job, option), *way.shape);
    if (!rivals) return std::nullopt;
    Calendar calendar = likely_calendar(state, *way.shape);

    std::size_t tried = 0;
    double unplaced_work = 0;
    Time last_start = state.now;
    for (const Queue::Entry& rival : *rivals) {
        const Job& other = *state.jobs.find(rival.rank.job);
        const Duration length = likely_length(other, rival.limit);
        std::uint32_t tasks = task_count(other);
        for (; tasks > 0 && tried < most_placed && calendar.nodes_examined() < most_nodes_examined; --tasks, ++tried) {
            const auto booking = calendar.earliest_fit(*rival.shape, state.now, length);
            if (!booking) continue;
            calendar.book(*booking);
            last_start = booking->when.from;
        }
        unplaced_work += tasks * amount_of(rival.shape->least, "cpu") * static_cast<double>(length.count());
    }

    const Time from = state.site().backfill ? state.now : last_start;
    const auto booking = calendar.earliest_fit(*way.shape, from, likely_length(*state.jobs.find(job), way.limit));
    if (!booking) return std::nullopt;
    const double delay = std::min<double>(unplaced_work / cpus_for(state, *way.shape), unlimited.count());
    const Time start = std::min(booking->when.from + Duration{static_cast<std::int64_t>(delay)},
                                promise != nullptr ? promise->when.from : Time::max());
    return is_foreseeable(start, state.now) ? std::optional{start} : std::nullopt;
}

}  // namespace berth
