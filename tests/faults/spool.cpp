#include "faults/spool.h"

#include <csignal>

#include "api/convert.h"

namespace berth::faults {
namespace {

constexpr Moment between_looks_at_clock = 4s;

}  // namespace

Spool::Spool(std::string host, World& world, Witness& witness)
    : host_{std::move(host)}, world_{world}, witness_{witness} {
    witness_.booted(host_, name_);
}

std::vector<Slot> Spool::slots() const {
    std::vector<Slot> found;
    found.reserve(shepherds_.size());
    for (const auto& [slot, shepherd] : shepherds_) found.push_back(slot);
    return found;
}

void Spool::hire(Slot slot, Caller caller) {
    require(!shepherds_.contains(slot), "slot {} of {} is hired twice", std::to_underlying(slot), host_);
    (shepherds_[slot] = std::make_shared<Shepherd>())->agent = std::move(caller);
}

// A shepherd takes a new agent only once it has read all that the last one sent.
void Spool::connect(Slot slot, Caller caller) {
    const Handle& shepherd = shepherds_.at(slot);
    shepherd->inbox.post(world_, world_.latency(), nullptr, [this, shepherd, caller = std::move(caller)] {
        shepherd->agent = caller;
        if (shepherd->process->is_over) return leave(*shepherd);
        if (!shepherd->job) return;
        proto::Marker marker;
        shepherd->job->attempt.to(*marker.mutable_attempt());
        tell(*shepherd, marker);
    });
}

void Spool::send(Slot slot, const proto::ToShepherd& order) {
    const Handle& shepherd = shepherds_.at(slot);
    if (order.has_launch()) {
        shepherd->given = Attempt::from(order.launch().control().attempt());
        if (shepherd->was_killed) witness_.lost_shepherd(host_, *shepherd->given);
    }
    shepherd->inbox.post(world_, world_.latency(), shepherd->process, [this, shepherd, order] {
        if (order.has_launch() && !shepherd->job) launch(shepherd, order.launch());
        if (order.has_control() && shepherd->job) obey(shepherd, order.control());
    });
}

void Spool::disconnect(Slot slot) {
    const Handle& shepherd = shepherds_.at(slot);
    shepherd->inbox.post(world_, world_.latency(), shepherd->process, [this, shepherd] {
        shepherd->agent.reset();
        if (!shepherd->job) leave(*shepherd);
    });
}

void Spool::kill_any() {
    if (shepherds_.empty()) return;
    Shepherd& shepherd = *std::next(shepherds_.begin(), world_.below(shepherds_.size()))->second;
    if (shepherd.process->is_over) return;
    world_.note(host_, "shepherd is killed");
    shepherd.was_killed = true;
    if (shepherd.given) witness_.lost_shepherd(host_, *shepherd.given);
    leave(shepherd);
}

void Spool::reboot() {
    for (const auto& [slot, shepherd] : shepherds_) {
        leave(*shepherd);
        shepherd->given.reset();
        if (world_.one_in(2)) shepherd->writes.resize(1 + world_.below(shepherd->writes.size()));
    }
    std::erase_if(shepherds_, [](const auto& entry) { return !entry.second->writes.back().has_ending(); });
    if (!world_.has(Plant::SpoolKeepsItsName)) ++name_;
    witness_.booted(host_, name_);
}

void Spool::launch(const Handle& shepherd, const proto::Launch& launch) {
    const Attempt attempt = Attempt::from(launch.control().attempt());
    proto::Marker marker;
    attempt.to(*marker.mutable_attempt());
    keep(*shepherd, marker);

    world_.trace(host_, "starts {}{}", label(attempt), launch.runs_script() ? " and its script" : "");
    witness_.started(host_, launch);
    shepherd->job = {attempt};
    obey(shepherd, launch.control());
    if (launch.control().has_deadline()) watch_deadline(shepherd, attempt);
    if (!launch.runs_script()) return;
    const Moment length = world_.up_to(world_.one_in(4) ? 20ms : world_.one_in(25) ? 90s : 12s);
    world_.after(length, shepherd->process, [this, shepherd, attempt] {
        if (!shepherd->job || shepherd->job->attempt != attempt || shepherd->job->is_stopping) return;
        const std::uint32_t code = world_.one_in(4) ? 2 + world_.below(100) : 0;
        end(shepherd, code == 0 ? JobState::Completed : JobState::Failed, {code});
    });
}

void Spool::obey(const Handle& shepherd, const proto::Control& control) {
    if (control.has_deadline()) shepherd->job->deadline = Time{Duration{control.deadline()}};
    if (!control.has_stop()) return;
    witness_.told_to_stop(host_, shepherd->job->attempt);
    stop(shepherd, static_cast<JobState>(control.stop()));
}

void Spool::watch_deadline(const Handle& shepherd, Attempt attempt) {
    if (!shepherd->job || shepherd->job->attempt != attempt) return;
    if (world_.clock(clock_error) >= shepherd->job->deadline) return stop(shepherd, JobState::Timeout);
    world_.after(between_looks_at_clock, shepherd->process,
                 [this, shepherd, attempt] { watch_deadline(shepherd, attempt); });
}

void Spool::stop(const Handle& shepherd, JobState outcome) {
    if (std::exchange(shepherd->job->is_stopping, true)) return;
    world_.after(world_.up_to(world_.one_in(3) ? 5s : 10ms), shepherd->process,
                 [this, shepherd, outcome] { end(shepherd, outcome, {.signal = SIGTERM}); });
}

void Spool::end(const Handle& shepherd, JobState outcome, ExitStatus exit) {
    const Attempt attempt = std::exchange(shepherd->job, std::nullopt)->attempt;
    shepherd->given.reset();
    world_.trace(host_, "{} ends as {}, with code {}", label(attempt), to_string(outcome), exit.code);
    const Ending ending{.time = world_.clock(clock_error), .outcome = outcome, .exit = exit};
    witness_.ended(host_, attempt, ending);

    proto::Marker marker;
    attempt.to(*marker.mutable_attempt());
    encode(ending, *marker.mutable_ending());
    keep(*shepherd, marker);
    shepherd->agent ? tell(*shepherd, marker) : leave(*shepherd);
}

void Spool::keep(Shepherd& shepherd, const proto::Marker& marker) {
    if (!world_.has(Plant::NoMarker)) shepherd.writes.push_back(marker);
}

void Spool::tell(Shepherd& shepherd, const proto::Marker& marker) {
    shepherd.outbox.post(world_, world_.latency(), shepherd.agent->process,
                         [spoke = shepherd.agent->spoke, marker] { spoke(marker); });
}

void Spool::leave(Shepherd& shepherd) {
    shepherd.process->is_over = true;
    shepherd.job.reset();
    if (const auto agent = std::exchange(shepherd.agent, std::nullopt))
        shepherd.outbox.post(world_, world_.latency(), agent->process, agent->closed);
}

}  // namespace berth::faults
