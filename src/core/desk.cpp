#include "core/desk.h"

#include <limits>

#include <fmt/core.h>

#include "api/framing.h"
#include "core/account_admin.h"
#include "core/actions.h"
#include "core/admission.h"
#include "core/conduct.h"
#include "core/describe.h"
#include "core/explain.h"
#include "core/privacy.h"
#include "core/reservations.h"
#include "core/shares.h"
#include "core/site_admin.h"
#include "core/waiting.h"

namespace berth {
namespace {

constexpr std::size_t examples_shown = 5;

/// A reply whose one field, which `open` gives, is `message`.
template <class Field>
proto::Reply reply_with(Field* (proto::Reply::*open)(), Field message = {}) {
    proto::Reply reply;
    *(reply.*open)() = std::move(message);
    return reply;
}

/// The same for a value of the model.
template <class Field>
proto::Reply reply_of(Field* (proto::Reply::*open)(), const auto& value) {
    proto::Reply reply;
    encode(value, *(reply.*open)());
    return reply;
}

Role role_of(const State& state, const Identity& caller, const Peer& peer) {
    if (caller.uid == Uid::Root || caller.uid == state.installation.owner)
        return peer.speaks_for_root ? Role::Owner : Role::Guest;
    // Root on any other host could pass for one of them.
    const auto user = state.directory.users.find(caller.user);
    if (!peer.speaks_for_root || user == state.directory.users.end() || caller.user == "root") return Role::User;
    const AdminLevel level = user->second.admin_level;
    return level == AdminLevel::Administrator ? Role::Admin
           : level == AdminLevel::Operator    ? Role::Operator
                                              : Role::User;
}

Verdict<> check_permission(const Caller& caller, const Peer& peer, const proto::Request& request) {
    // A job in root's group could read and write much of what only root should.
    if (request.has_submit() && caller.role == Role::User && !peer.speaks_for_root &&
        (caller.gid == Gid{0} || std::ranges::count(caller.group_ids, Gid{0}) > 0))
        return refuse(Denial::InvalidUser, "this host may not speak for root's group; use an admin host");
    if (may_send(caller.role, request.kind_case())) return {};
    if (!may_send(Role::Owner, request.kind_case()))
        return refuse(Denial::BadRequest, "the controller, Berth " BERTH_VERSION ", does not know this request");
    if (caller.role == Role::Guest)
        return refuse(Denial::InvalidUser, "this host may not speak for root; use an admin host");
    const char* const who = may_send(Role::Operator, request.kind_case()) ? "an operator"
                            : may_send(Role::Admin, request.kind_case())  ? "an admin"
                                                                          : "root";
    return refuse(Denial::InvalidUser,
                  fmt::format("only {} may do that{}", who, peer.speaks_for_root ? "" : ", and only on an admin host"));
}

/// The others must see every running job in its place, which they may not while there are chores.
bool is_served_at_any_time(const proto::Request& request) {
    return (request.has_submit() && !request.submit().test_only()) || request.has_list_history() ||
           (request.has_list_jobs() && !request.list_jobs().with_forecasts());
}

UsageSum sum_of(const State& state, const Caller& caller, const proto::SumUsage& request) {
    const auto bounded = [&](std::int64_t time) { return std::clamp(Time{Duration{time}}, Time{}, state.now); };
    return {{bounded(request.since()), bounded(request.until())}, sight_of(state, caller, state.site().privacy.usage)};
}

std::unexpected<Refusal> refuse_unknown(const State& state, const JobRef& ref) {
    return refuse(Denial::InvalidJobId, state.no_such_job(ref));
}

/// Adds those that have ended and are yet to be stored, other than jobs' first.
void note_later_attempts(const State& state, std::set<Attempt>& ended) {
    for (const Job& job : state.effects.changes.jobs) {
        if (job.restarts > 0 && has_ended(job.state)) ended.insert({job.id, job.restarts});
    }
}

/// To bring back a job whose next attempt has come and gone would run that attempt twice.
void drop_superseded(Pasts& pasts, const std::set<Attempt>& ended) {
    for (auto& [name, past] : pasts)
        std::erase_if(past.jobs, [&](const Job& job) { return ended.contains({job.id, job.restarts + 1}); });
}

}  // namespace

void Desk::receive(Channel channel, Identity caller, std::string_view request) {
    const Peer& peer = state_.peers.at(channel.agent);
    if (!peer.host.empty()) caller.host = peer.host;
    const Role role = role_of(state_, caller, peer);
    calls_.erase(channel);
    Call& call = calls_.try_emplace(channel, Caller{std::move(caller), role}).first->second;
    if (!parse_message(request, call.request)) call.request.Clear();
    if (advance(channel, call)) calls_.erase(channel);
}

void Desk::take_up_next() {
    if (put_off_.empty()) return;
    const Channel channel = put_off_.front();
    put_off_.pop_front();
    recalled(channel, {});
}

void Desk::recalled(Channel channel, Pasts pasts) {
    const auto call = calls_.find(channel);
    if (call == calls_.end()) return;
    // A job that was brought back, and has ended again, may have been running just when the store was read.
    if (std::exchange(call->second.has_missed_a_requeue, false))
        std::erase_if(pasts, [](const auto& each) { return each.second.empty(); });
    call->second.pasts.merge(pasts);
    if (advance(channel, call->second)) calls_.erase(call);
}

void Desk::chunk_delivered(Channel channel) {
    const auto call = calls_.find(channel);
    if (call != calls_.end() && call->second.listing && send_chunk(channel, *call->second.listing)) calls_.erase(call);
}

void Desk::abandon(Channel channel) {
    attendance_.leave(channel);
    const auto call = calls_.extract(channel);
    if (!call) return;
    const auto& awaited = call.mapped().request.wait().jobs();
    if (call.mapped().waited_for < awaited.size())
        waiters_.erase({JobId{awaited[call.mapped().waited_for].id()}, channel});
}

void Desk::abandon_all(AgentId agent) {
    attendance_.lose(agent);
    std::erase_if(calls_, [&](const auto& call) { return call.first.agent == agent; });
    std::erase_if(waiters_, [&](const auto& waiter) { return waiter.second.agent == agent; });
}

void Desk::notice_ends() {
    std::erase_if(requeues_, [&](const auto& requeue) { return !calls_.contains(requeue.first); });
    for (auto& [channel, ended] : requeues_) note_later_attempts(state_, ended);

    std::vector<Channel> channels;
    for (const JobId id : state_.just_ended) {
        auto waiter = waiters_.lower_bound({id, {}});
        for (; waiter != waiters_.end() && waiter->first == id; waiter = waiters_.erase(waiter))
            channels.push_back(waiter->second);
    }
    state_.just_ended.clear();
    for (const Channel channel : channels) recalled(channel, {});
}

bool Desk::advance(Channel channel, Call& call) {
    is_handed_over_ = false;
    const Progress result = serve(channel, call);
    review_due(state_);
    if (result && !*result) return is_handed_over_;
    state_.effects.messages.push_back(answer(channel, result ? **result : refusal_reply(result.error())));
    return true;
}

Desk::Progress Desk::serve(Channel channel, Call& call) {
    using proto::Reply;
    using proto::Request;
    const Request& request = call.request;
    const Caller& caller = call.caller;
    BERTH_TRY(check_permission(caller, state_.peers.at(channel.agent), request));
    if (!state_.chores.empty() && !is_served_at_any_time(request)) return put_off(channel);

    switch (request.kind_case()) {
        case Request::kPing: return reply_with(&Reply::mutable_pong, describe_health(state_));
        case Request::kSubmit: return take_submission(channel, call);
        case Request::kAttend: return attend(channel, call, request.attend());
        case Request::kActOnJobs: return act(channel, call);
        case Request::kListJobs: return list_jobs(channel, call);
        case Request::kListHistory:
            state_.effects.histories.emplace_back(
                channel, query_of(request.list_history(), sight_of(state_, caller, state_.site().privacy.jobs)));
            return hand_over();
        case Request::kDescribeCluster:
            return reply_with(&Reply::mutable_cluster,
                              BERTH_TRY(describe_cluster(state_, caller, request.describe_cluster())));
        case Request::kReadScript: return read_script(channel, call);
        case Request::kWait: return wait(channel, call);
        case Request::kExplain: return explain_job(channel, call);
        case Request::kUpdateNodes:
            BERTH_TRY(update_nodes(state_, caller, request.update_nodes(),
                                   caller.role == Role::Guest ? &caller.host : nullptr));
            return reply_with(&Reply::mutable_done);
        case Request::kUpdatePartition:
            BERTH_TRY(update_partition(state_, request.update_partition()));
            return reply_with(&Reply::mutable_done);
        case Request::kReconfigure: state_.effects.reconfigurations.push_back(channel); return hand_over();
        case Request::kManageHosts:
            state_.effects.host_requests.emplace_back(channel, request.manage_hosts());
            return hand_over();
        case Request::kListAccounts: return reply_of(&Reply::mutable_accounts, list_accounts(state_, caller));
        case Request::kChangeAccounts:
            BERTH_TRY(change_accounts(state_, caller, request.change_accounts()));
            return reply_with(&Reply::mutable_done);
        case Request::kListShares:
            return reply_of(&Reply::mutable_shares, report_shares(state_, caller, request.list_shares()));
        case Request::kSumUsage:
            state_.effects.sums.emplace_back(channel, sum_of(state_, caller, request.sum_usage()));
            return hand_over();
        case Request::kUpdateReservation:
            return reply_with(&Reply::mutable_reservation,
                              BERTH_TRY(update_reservation(state_, request.update_reservation())));
        case Request::kListConduct:
            return reply_of(&Reply::mutable_roster, BERTH_TRY(list_conduct(state_, caller, request.list_conduct())));
        case Request::kChangeAccess:
            BERTH_TRY(change_access(state_, caller, request.change_access()));
            return reply_with(&Reply::mutable_done);
        case Request::kAttach:
        case Request::KIND_NOT_SET: break;
    }
    return refuse(Denial::BadRequest);
}

// More jobs may end while the store is asked, so a call asks again until nothing is missing.
bool Desk::lacks_pasts(Channel channel, const Call& call, std::vector<JobRef> refs, std::size_t keep) {
    std::erase_if(refs, [&](const JobRef& ref) { return call.pasts.contains(to_string(ref)); });
    if (refs.empty()) return false;
    state_.effects.recalls.emplace_back(channel, std::move(refs), keep);
    return true;
}

Desk::Progress Desk::take_submission(Channel channel, Call& call) {
    const proto::Submit& request = call.request.submit();
    if (lacks_pasts(channel, call, pasts_needed(state_, request), 0)) return std::nullopt;
    const proto::Accepted accepted = BERTH_TRY(submit(state_, call.caller, request, call.pasts));
    if (!request.has_attend() || request.test_only()) return reply_with(&proto::Reply::mutable_accepted, accepted);
    proto::Attend of_new_job = request.attend();
    of_new_job.clear_job();
    of_new_job.mutable_job()->set_id(accepted.job());
    return attend(channel, call, of_new_job, {accepted.warnings().begin(), accepted.warnings().end()});
}

Desk::Progress Desk::attend(Channel channel, const Call& call, const proto::Attend& request,
                            std::vector<std::string> warnings) {
    BERTH_TRY(attendance_.seat(channel, call.caller, request, std::move(warnings)));
    return hand_over();
}

Desk::Progress Desk::act(Channel channel, Call& call) {
    if (!call.action) {
        const proto::ActOnJobs& request = call.request.act_on_jobs();
        const std::size_t keep = request.has_requeue() ? std::numeric_limits<std::size_t>::max() : 0;
        if (lacks_pasts(channel, call, pasts_needed(state_, request, call.pasts), keep)) {
            if (request.has_requeue()) requeues_[channel];
            return std::nullopt;
        }
        if (auto requeue = requeues_.extract(channel)) {
            note_later_attempts(state_, requeue.mapped());
            drop_superseded(call.pasts, requeue.mapped());
            for (auto& [other, waiting] : calls_) waiting.has_missed_a_requeue = true;
        }
        call.action.emplace(state_, call.caller, request, call.pasts);
    }
    if (auto outcomes = call.action->proceed())
        return reply_with(&proto::Reply::mutable_outcomes, std::move(*outcomes));
    return put_off(channel);
}

Desk::Progress Desk::list_jobs(Channel channel, Call& call) {
    const proto::ListJobs& request = call.request.list_jobs();
    if (request.filter().jobs_size() == 1) {
        const auto ref = decoded<JobRef>(request.filter().jobs(0));
        if (!state_.jobs.has_any(ref)) {
            if (lacks_pasts(channel, call, {ref}, 0)) return std::nullopt;
            const Past& past = call.pasts.at(to_string(ref));
            if (past.empty()) return refuse(Denial::InvalidJobId);
            if (past.last_end + state_.site().min_job_age < state_.now) {
                return refuse(Denial::InvalidJobId,
                              fmt::format("the job ended a while ago; `sacct -j {}` shows it", to_string(ref)));
            }
        }
    }
    Listing& listing = call.listing.emplace(state_, call.caller, request);
    for (int chunk = 0; chunk < listing_window && !is_handed_over_; ++chunk)
        is_handed_over_ = send_chunk(channel, listing);
    return std::nullopt;
}

bool Desk::send_chunk(Channel channel, Listing& listing) {
    state_.effects.messages.push_back(answer(channel, listing.next_chunk(state_)));
    if (!listing.is_done()) return false;
    if (auto remainder = listing.remainder(state_))
        state_.effects.histories.emplace_back(channel, std::move(*remainder));
    return true;
}

Desk::Progress Desk::read_script(Channel channel, Call& call) {
    const auto ref = decoded<JobRef>(call.request.read_script().job());
    const std::vector<JobId> live = state_.jobs.named(ref);
    if (live.empty() && lacks_pasts(channel, call, {ref}, 1)) return std::nullopt;
    if (live.empty() && call.pasts.at(to_string(ref)).empty()) return refuse_unknown(state_, ref);

    const Job& job = live.empty() ? call.pasts.at(to_string(ref)).jobs.front() : *state_.jobs.find(live.front());
    if (job.owner().uid != call.caller.uid && call.caller.role != Role::Owner) return refuse_stranger(state_, job);
    state_.effects.scripts.emplace_back(channel, job.submission());
    return hand_over();
}

Desk::Progress Desk::wait(Channel channel, Call& call) {
    const auto& awaited = call.request.wait().jobs();
    if (call.waited_for == 0) {
        const auto is_to_come = [&](const proto::JobRef& ref) { return JobId{ref.id()} >= state_.jobs.next_id(); };
        if (const auto unknown = std::ranges::find_if(awaited, is_to_come); unknown != awaited.end())
            return refuse_unknown(state_, decoded<JobRef>(*unknown));
    }
    for (; call.waited_for < awaited.size(); ++call.waited_for) {
        const auto ref = decoded<JobRef>(awaited[call.waited_for]);
        if (!state_.jobs.has_any(ref)) continue;
        waiters_.emplace(ref.id, channel);
        return std::nullopt;
    }

    proto::JobFilter all;
    *all.mutable_jobs() = awaited;
    const std::vector<JobRef> refs = JobFilter{all}.refs();
    if (lacks_pasts(channel, call, refs, examples_shown)) return std::nullopt;

    proto::Waited waited;
    const Sight sight = sight_of(state_, call.caller, state_.site().privacy.jobs);
    JobsEncoder examples{*waited.mutable_examples()};
    for (const JobRef& ref : refs) {
        const Past& past = call.pasts.at(to_string(ref));
        if (past.empty()) return refuse_unknown(state_, ref);
        waited.set_completed(waited.completed() + past.completed);
        waited.set_unsuccessful(waited.unsuccessful() + past.unsuccessful);
        waited.set_highest_exit_code(std::max(waited.highest_exit_code(), past.highest_exit_code));
        for (const Job& job : past.jobs) {
            if (!sight.sees(job)) return refuse_stranger(state_, job);
            if (job.state != JobState::Completed && std::cmp_less(waited.examples().jobs_size(), examples_shown))
                examples.add(job);
        }
    }
    return reply_with(&proto::Reply::mutable_waited, std::move(waited));
}

Desk::Progress Desk::explain_job(Channel channel, Call& call) {
    const auto ref = decoded<JobRef>(call.request.explain().job());
    // A job that has ended since the store was asked is not in its answer.
    if (const bool is_live = state_.jobs.has_any(ref); std::exchange(call.was_live, is_live) && !is_live)
        call.pasts.clear();
    if (lacks_pasts(channel, call, {ref}, examples_shown)) return std::nullopt;
    const Past& past = call.pasts.at(to_string(ref));
    const std::vector<JobId> live = state_.jobs.named(ref);
    if (past.empty() && live.empty()) return refuse_unknown(state_, ref);
    const Sight sight = sight_of(state_, call.caller, state_.site().privacy.jobs);
    if (const Job& job = live.empty() ? past.jobs.front() : *state_.jobs.find(live.front()); !sight.sees(job))
        return refuse_stranger(state_, job);
    return reply_with(&proto::Reply::mutable_explanation, explain(state_, ref, past, sight));
}

Desk::Progress Desk::put_off(Channel channel) {
    put_off_.push_back(channel);
    return std::nullopt;
}

Desk::Progress Desk::hand_over() {
    is_handed_over_ = true;
    return std::nullopt;
}

}  // namespace berth
