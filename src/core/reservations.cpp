#include "core/reservations.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/headcount.h"
#include "core/privacy.h"
#include "core/reserved_nodes.h"
#include "core/routing.h"
#include "core/running.h"
#include "core/site_admin.h"
#include "sched/named_resources.h"

namespace berth {
namespace {

using enum ReservationFlag;

constexpr std::size_t max_reservations = 4096;
/// A start that is typed as "now", or as this minute, has passed by the time that it arrives.
constexpr Duration lateness = 10min;

Verdict<> check_guests(const State& state, const Reservation& reservation) {
    if (reservation.users.empty() && reservation.groups.empty() && reservation.accounts.empty())
        return refuse(Denial::InvalidReservation, "say whom it is for, with Users, Groups or Accounts");
    for (const auto* const list : {&reservation.users, &reservation.groups, &reservation.accounts}) {
        const auto denied = std::ranges::count_if(*list, [](const std::string& name) { return name.starts_with('-'); });
        if (denied != 0 && denied != std::ssize(*list))
            return refuse(Denial::InvalidReservation,
                          "a list either lets in those that it names, or has a - before each");
    }
    for (const std::string& entry : reservation.accounts) {
        const std::string account = entry.substr(entry.starts_with('-') ? 1 : 0);
        if (state.site().enforces.associations && !state.directory.accounts.contains(account))
            return refuse(Denial::InvalidAccount, fmt::format("there is no account \"{}\"", account));
    }
    return {};
}

Verdict<> check_times(const State& state, const Reservation& reservation, const Reservation* old) {
    if (reservation.duration <= 0s || reservation.duration > unlimited || reservation.utc_offset < -24h ||
        reservation.utc_offset > 24h)
        return refuse(Denial::InvalidTime, "a reservation must end after it starts");
    const auto turn = old == nullptr ? std::nullopt : old->turn_after(state.now);
    const bool keeps_start = turn && turn->from == reservation.start;
    if (reservation.start > state.now + unlimited || (!keeps_start && reservation.start < state.now - lateness))
        return refuse(Denial::InvalidTime, "its start has passed, or is over a century away");
    if (!reservation.turn_after(state.now)) return refuse(Denial::InvalidTime, "it would have ended already");
    const auto recurs = [&](ReservationFlag flag) { return reservation.has(flag); };
    if (std::ranges::count_if(std::array{Hourly, Daily, Weekday, Weekend, Weekly}, recurs) > 1)
        return refuse(Denial::InvalidReservation, "it can recur in only one way");
    return {};
}

/// After its first guest, as in Slurm.
std::string new_name(State& state, const Reservation& reservation) {
    const std::string& guest = (!reservation.accounts.empty() ? reservation.accounts
                                : !reservation.users.empty()  ? reservation.users
                                                              : reservation.groups)
                                   .front();
    while (true) {
        std::string name =
            fmt::format("{}_{}", guest.substr(guest.starts_with('-') ? 1 : 0), ++state.serials.reservation);
        state.effects.changes.serials = state.serials;
        if (state.layout->inventory.fences().find(name) == nullptr) return name;
    }
}

std::vector<JobId> jobs_of(const State& state, const std::string& name) {
    std::vector<JobId> ids = jobs_on_terms(state, [&](const Terms& terms) { return terms.reservation == name; });
    std::erase_if(ids, [&](JobId id) {
        const Job& job = *state.jobs.find(id);
        return job.reservation() != name || (job.ending && !will_run_again(job));
    });
    return ids;
}

Verdict<> check_running_jobs(const State& state, const Reservation& reservation) {
    for (const JobId id : jobs_of(state, reservation.name)) {
        if (state.jobs.find(id)->run && !reservation.is_active(state.now) && !reservation.has(Flexible))
            return refuse(Denial::ReservationInUse, fmt::format("job {} runs in it, so it must stay active", id));
    }
    return {};
}

void move_cutoffs(State& state, const Reservation& reservation) {
    for (const JobId id : jobs_of(state, reservation.name)) {
        Job& job = *state.jobs.find(id);
        if (!job.run || job.run->preemption) continue;
        occupy_again(state, job);
        job.run->cutoff = cutoff_in(state, *state.layout->inventory.fences().find(reservation.name),
                                    state.planner().holding(id).placement);
        revise(state, job);
    }
}

void drop(State& state, const std::string& name) {
    state.effects.changes.reservations[name].reset();
    std::erase_if(state.reservations, [&](const Reservation& each) { return each.name == name; });
}

void free_jobs(State& state, const std::string& name) {
    for (const JobId id : jobs_of(state, name)) {
        Job& job = *state.jobs.find(id);
        JobSpec spec = *job.spec;
        spec.request.reservation.clear();
        count_submitted(*state.layout, *job.spec, -std::int64_t{task_count(job)});
        count_submitted(*state.layout, spec, task_count(job));
        state.jobs.revise(job, std::move(spec));
        state.jobs.touch(job);
    }
}

Verdict<> remove(State& state, const std::string& name) {
    if (const std::vector<JobId> jobs = jobs_of(state, name); !jobs.empty()) {
        return refuse(Denial::ReservationInUse, fmt::format("it has {}; `scancel --reservation={}` ends them",
                                                            counted(std::ssize(jobs), "job"), name));
    }
    drop(state, name);
    lay_out_again(state);
    return {};
}

}  // namespace

Verdict<std::string> update_reservation(State& state, const proto::UpdateReservation& update) {
    auto reservation = decoded<Reservation>(update.reservation());
    const Fence* const old = state.layout->inventory.fences().find(reservation.name);
    if (update.verb() == proto::CREATE) {
        if (old != nullptr)
            return refuse(Denial::DuplicateReservation, fmt::format("{} exists already", reservation.name));
        if (state.reservations.size() == max_reservations)
            return refuse(Denial::TooLarge,
                          fmt::format("a cluster may have {} reservations at most", max_reservations));
    } else if (old == nullptr) {
        std::vector<std::string> known;
        std::ranges::transform(state.reservations, std::back_inserter(known), &Reservation::name);
        return refuse(Denial::InvalidReservation, unknown_name("reservation", reservation.name, std::move(known)));
    }
    if (update.verb() == proto::DELETE) {
        BERTH_TRY(remove(state, reservation.name));
        return reservation.name;
    }

    if (update.ByteSizeLong() > max_request_bytes)
        return refuse(Denial::TooLarge, "the reservation's lists are too long");
    for (std::string& account : reservation.accounts) account = to_lower(account);
    if (!reservation.name.empty()) BERTH_TRY(check_name(reservation.name, "reservation", Denial::InvalidReservation));
    BERTH_TRY(check_guests(state, reservation));
    BERTH_TRY(check_times(state, reservation, old == nullptr ? nullptr : &old->reservation));
    if (old != nullptr) BERTH_TRY(check_running_jobs(state, reservation));
    BERTH_TRY(settle_nodes(state, reservation, update.node_count(), old));
    if (reservation.name.empty()) reservation.name = new_name(state, reservation);

    const auto place = std::ranges::find(state.reservations, reservation.name, &Reservation::name);
    (place == state.reservations.end() ? state.reservations.emplace_back() : *place) = reservation;
    state.effects.changes.reservations[reservation.name] = reservation;
    lay_out_again(state);
    move_cutoffs(state, reservation);
    return reservation.name;
}

void turn_reservations(State& state) {
    if (state.next_reservation_turn.value_or(Time::max()) > state.now) return;
    state.has_new_capacity = true;
    bool has_dropped = false;
    for (const Fence& fence : state.layout->inventory.fences()) {
        if (fence.reservation.turn_after(state.now)) continue;
        if (fence.has(FreesJobs)) free_jobs(state, fence.reservation.name);
        drop(state, fence.reservation.name);
        has_dropped = true;
    }
    if (has_dropped) lay_out_again(state);
    state.next_reservation_turn = state.layout->inventory.fences().next_change(state.now, 1s);
}

std::optional<Time> cutoff_in(const State& state, const Fence& fence, const Placement& placement) {
    if (fence.has(Flexible)) return std::nullopt;
    const Time end = fence.reservation.turn_after(state.now)->until;
    Time cutoff = end + state.site().reservation_overrun;
    for (const Fence& other : state.layout->inventory.fences()) {
        const auto is_fenced = [&](const Grant& grant) { return other.nodes.contains(grant.node); };
        const std::optional<Interval> turn = other.reservation.turn_after(end);
        if (turn && other.shuts_out(&fence) && std::ranges::any_of(placement, is_fenced))
            cutoff = std::min(cutoff, std::max(end, turn->from));
    }
    return cutoff < end + unlimited ? std::optional{cutoff} : std::nullopt;
}

std::vector<ReservationStatus> list_reservations(const State& state, const Caller& caller) {
    const Site& site = state.site();
    const auto is_guest = [&](const Reservation& reservation) {
        const auto may_charge = [&](const auto& entry) {
            return entry.first.user == caller.user &&
                   may_use(reservation, caller, entry.first.account, state.directory);
        };
        return reservation.accounts.empty() ? may_use(reservation, caller, "", state.directory)
                                            : std::ranges::any_of(state.directory.associations, may_charge);
    };
    std::vector<ReservationStatus> list;
    for (const Fence& fence : state.layout->inventory.fences()) {
        const std::optional<Interval> turn = fence.reservation.turn_after(state.now);
        if (!turn || (site.privacy.reservations && !sees_all(caller) && !is_guest(fence.reservation))) continue;
        const std::vector<NodeIndex> nodes = fence.nodes.to_vector();
        ReservationStatus& status = list.emplace_back(fence.reservation, nodes.size());
        status.reservation.start = turn->from;
        status.reservation.nodes = state.layout->inventory.names(nodes);
        for (const NodeIndex node : nodes) {
            status.cores += site[node].sockets * site[node].cores_per_socket;
            status.cpus += site[node].cpus;
        }
    }
    return list;
}

}  // namespace berth
