#include "core/cluster.h"

#include "core/account_admin.h"
#include "core/capacity.h"
#include "core/conduct.h"
#include "core/dependencies.h"
#include "core/desk.h"
#include "core/hosts.h"
#include "core/oversight.h"
#include "core/reckoning.h"
#include "core/reservations.h"
#include "core/running.h"
#include "core/shares.h"
#include "core/site_admin.h"
#include "core/steps.h"
#include "core/waiting.h"

namespace berth {
namespace {

void restore_jobs(State& state, Snapshot& snapshot) {
    state.jobs.skip_ids_through(std::to_underlying(snapshot.last_job));
    for (Job& each : snapshot.jobs) {
        const Job& job = state.jobs.add(std::move(each));
        enter(state.census, *job.spec, task_count(job));
        if (job.run) register_run(state, job);
        state.jobs.tidy();
    }
    for (auto& [id, past] : snapshot.arrays) state.jobs.array(id)->ended = std::move(past);
    for (const Job& job : state.jobs.all()) {
        if (job.dependency) watch(state, job);
        state.jobs.tidy();
    }
    for (const Receipt& receipt : snapshot.receipts) state.receipts.add(receipt);
}

void collect_changes(State& state) {
    if (!state.installation.has_store) return state.jobs.forget_touched();
    state.jobs.collect_touched(state.effects.changes);
    state.usage.collect_touched(state.effects.changes.meters);
}

/// Numbers ascend, and an agent opens a connection only when it has given up the last.
std::vector<AgentId> connections_before(const State& state, AgentId agent, const std::string& host) {
    std::vector<AgentId> found;
    for (auto peer = state.peers_by_host.lower_bound({host, {}}); peer->second != agent; ++peer)
        found.push_back(peer->second);
    return found;
}

}  // namespace

Cluster::Cluster(Time now, Installation installation, Site site, Snapshot snapshot)
    : state_{.installation = std::move(installation),
             .started = now,
             .now = now,
             .conditions = std::move(snapshot.nodes),
             .directory = Directory{snapshot.accounts},
             .serials = snapshot.serials,
             .usage = UsageBook{std::move(snapshot.meters)},
             .reservations = std::move(snapshot.reservations),
             .capacity = std::move(snapshot.capacity),
             .conducts = std::move(snapshot.conducts),
             .next_steps = std::move(snapshot.next_steps)} {
    if (snapshot.accounts.empty()) found_accounts(state_, site);
    restore_jobs(state_, snapshot);
    for (const Job& job : snapshot.lately_ended) state_.experience.note_run(job);
    install(state_, std::move(site));
    desk_ = std::make_unique<Desk>(state_);
}

Cluster::~Cluster() = default;

void Cluster::apply(Time now, Event event) {
    state_.now = now;
    turn_reservations(state_);
    std::visit([this](auto& each) { handle(each); }, event);
    review_due(state_);
    state_.jobs.tidy();
}

Effects Cluster::settle(Time now) {
    state_.now = now;
    call_roll(state_);
    for (const AgentId agent : state_.effects.hang_ups) desk_->abandon_all(agent);
    desk_->attendance().expire();
    if (state_.has_new_features) install(state_, state_.layout->configured);
    turn_reservations(state_);
    note_capacity(state_);
    oversee(state_);
    handle(Proceed{});
    desk_->notice_ends();
    collect_changes(state_);
    desk_->attendance().notice();
    collect_changes(state_);
    state_.jobs.tidy();
    return std::exchange(state_.effects, {});
}

bool Cluster::is_behind() const { return has_more_to_start_ || state_.has_backlog || desk_->is_behind(); }

std::optional<Time> Cluster::next_due() const {
    if (is_behind()) return state_.now;
    std::optional<Time> due = state_.planner().next_review(state_.now);
    const auto consider = [&](Time time) { due = std::min(due.value_or(Time::max()), time); };
    if (const auto alarm = state_.alarms.next()) consider(alarm->first);
    if (const auto oversight = next_oversight(state_)) consider(*oversight);
    if (state_.next_reservation_turn) consider(*state_.next_reservation_turn);
    if (const auto expiry = desk_->attendance().next_due()) consider(*expiry);
    if (state_.site().node_timeout > 0s) consider(state_.next_roll_call);
    return due;
}

void Cluster::handle(Proceed /*event*/) {
    state_.has_backlog = false;
    desk_->take_up_next();
    refresh_shares(state_);
    has_more_to_start_ = start_jobs(state_);
}

void Cluster::handle(const AgentArrived& event) {
    state_.peers[event.agent] = event.peer;
    state_.peers_by_host.emplace(event.peer.host, event.agent);
}

void Cluster::handle(const AgentSpoke& event) {
    const proto::FromAgent& message = event.message;
    const auto peer = state_.peers.find(event.agent);
    if (peer == state_.peers.end()) return;
    const std::string name = peer->second.host;
    Host& host = state_.hosts[name];
    if (message.has_hello()) {
        // The agent then hangs up, and says why.
        if (!check_protocol(message.hello()))
            return declare_protocol(*state_.effects.send(event.agent).mutable_welcome());
        // A hello may yet come on one that never had any, and it would tell of the host as it was.
        for (const AgentId earlier : connections_before(state_, event.agent, name)) {
            state_.effects.hang_ups.push_back(earlier);
            handle(AgentLost{earlier});
        }
        greet(state_, event.agent, message.hello());
        desk_->attendance().expect(name);
    }
    if (host.agent != event.agent) return;
    host.silent_for = 0s;

    switch (message.kind_case()) {
        case proto::FromAgent::kReport: host.report = decoded<HostReport>(message.report()); break;
        case proto::FromAgent::kCheckup: take_checkup(state_, name, message.checkup()); break;
        case proto::FromAgent::kAccusation: take_accusation(state_, name, message.accusation()); break;
        case proto::FromAgent::kEnded: take_end(state_, name, message.ended()); break;
        case proto::FromAgent::kStepsEnded: {
            const Attempt attempt = Attempt::from(message.steps_ended().attempt());
            Job* const job = host.jobs.contains(attempt.job) ? state_.jobs.find(attempt.job) : nullptr;
            if (job != nullptr && job->restarts == attempt.restarts)
                take_step_ends(state_, *job, name, message.steps_ended().ends());
            break;
        }
        case proto::FromAgent::kRelayed: {
            const proto::Relayed& relayed = message.relayed();
            desk_->receive({event.agent, relayed.channel()}, decoded<Identity>(relayed.caller()), relayed.request());
            break;
        }
        case proto::FromAgent::kChunkDelivered: desk_->chunk_delivered({event.agent, message.chunk_delivered()}); break;
        case proto::FromAgent::kCallerGone: desk_->abandon({event.agent, message.caller_gone()}); break;
        case proto::FromAgent::kHello:
        case proto::FromAgent::kTrust:
        case proto::FromAgent::KIND_NOT_SET: break;
    }
}

void Cluster::handle(const AgentLost& event) {
    desk_->abandon_all(event.agent);
    lose(state_, event.agent);
}

void Cluster::handle(Recalled& event) { desk_->recalled(event.channel, std::move(event.pasts)); }

void Cluster::handle(const StoreMeasured& event) { state_.room_in_store = event.room; }

void Cluster::handle(Reconfigured& event) {
    proto::Reply reply;
    if (event.site) {
        install(state_, std::move(*event.site));
        reply.mutable_done();
    } else {
        const Error& error = event.site.error();
        reply = refusal_reply(
            {Denial::InvalidConfiguration,
             error.message + '\n' + (error.hint.empty() ? "" : error.hint + '\n') + "the cluster goes on as it was"});
    }
    state_.effects.messages.push_back(answer(event.channel, reply));
}

}  // namespace berth
