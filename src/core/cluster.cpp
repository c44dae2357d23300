#include "core/cluster.h"

#include "core/admission.h"
#include "core/dependencies.h"
#include "core/desk.h"
#include "core/running.h"
#include "core/site_admin.h"
#include "core/waiting.h"

namespace berth {
namespace {

/// So that a burst of starts delays no reply for more than a few milliseconds.
constexpr int starts_per_turn = 512;

void restore_jobs(State& state, Snapshot& snapshot) {
    state.jobs.skip_ids_through(std::to_underlying(snapshot.last_job));
    std::unordered_map<std::shared_ptr<const JobSpec>, std::shared_ptr<const JobSpec>> shared;
    for (Job& job : snapshot.jobs) {
        std::shared_ptr<const JobSpec>& spec = shared[job.spec];
        if (!spec) spec = state.jobs.share(*job.spec);
        job.spec = spec;
        state.jobs.add(std::move(job));
    }
    for (auto& [id, past] : snapshot.arrays) state.jobs.array(id)->ended = std::move(past);
    for (const auto& [id, job] : state.jobs.all()) watch(state, job);
    for (const Receipt& receipt : snapshot.receipts) remember(state.receipts, receipt);
}

}  // namespace

Cluster::Cluster(Time now, Installation installation, Site site, Snapshot snapshot)
    : state_{.installation = std::move(installation),
             .started = now,
             .now = now,
             .conditions = std::move(snapshot.nodes)},
      desk_{std::make_unique<Desk>(state_)} {
    if (snapshot.accounts.empty())
        snapshot.accounts = state_.effects.changes.accounts.emplace_back(Accounts::foundation());
    state_.accounts.merge(snapshot.accounts);
    restore_jobs(state_, snapshot);
    install(state_, std::move(site));
}

Cluster::~Cluster() = default;

void Cluster::apply(Time now, Event event) {
    state_.now = now;
    std::visit([this](auto& each) { handle(each); }, event);
    review_due(state_);
}

Effects Cluster::settle(Time now) {
    state_.now = now;
    has_more_to_start_ = start_jobs(state_, starts_per_turn);
    desk_->notice_ends();
    state_.jobs.collect_touched(state_.effects.changes.jobs);
    return std::exchange(state_.effects, {});
}

std::optional<Time> Cluster::next_due() const {
    if (has_more_to_start_) return state_.now;
    std::optional<Time> due = state_.planner().next_review(state_.now);
    if (const auto alarm = state_.alarms.next()) due = std::min(due.value_or(Time::max()), alarm->first);
    return due;
}

void Cluster::handle(const AgentSpoke& event) {
    const proto::FromAgent& message = event.message;
    if (message.has_hello()) {
        greet(state_, event.agent, message.hello());
        refresh_nodes(state_);
    }
    if (!state_.agent || state_.agent->id != event.agent) return;

    switch (message.kind_case()) {
        case proto::FromAgent::kReport: state_.agent->report = decoded<HostReport>(message.report()); break;
        case proto::FromAgent::kEnded: take_end(state_, message.ended()); break;
        case proto::FromAgent::kRelayed: {
            const proto::Relayed& relayed = message.relayed();
            desk_->receive({event.agent, relayed.channel()}, decoded<Identity>(relayed.caller()), relayed.request());
            break;
        }
        case proto::FromAgent::kChunkDelivered: desk_->chunk_delivered({event.agent, message.chunk_delivered()}); break;
        case proto::FromAgent::kCallerGone: desk_->abandon({event.agent, message.caller_gone()}); break;
        case proto::FromAgent::kHello:
        case proto::FromAgent::KIND_NOT_SET: break;
    }
}

void Cluster::handle(const AgentLost& event) {
    desk_->abandon_all(event.agent);
    if (!state_.agent || state_.agent->id != event.agent) return;
    state_.agent.reset();
    refresh_nodes(state_);
}

void Cluster::handle(Recalled& event) { desk_->recalled(event.channel, std::move(event.pasts)); }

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
