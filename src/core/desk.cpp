#include "core/desk.h"

#include <limits>

#include <fmt/core.h>

#include "api/framing.h"
#include "core/actions.h"
#include "core/admission.h"
#include "core/describe.h"
#include "core/explain.h"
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

proto::Reply reply_with(AccountTree tree, const Site& site) {
    proto::Reply reply;
    tree.cluster = site.name;
    encode(tree, *reply.mutable_accounts());
    return reply;
}

HistoryQuery query_of(const proto::ListHistory& request) {
    return {.filter = JobFilter{request.filter()},
            .since = Time{Duration{request.since()}},
            .until = request.has_until() ? Time{Duration{request.until()}} : Time::max(),
            .with_earlier_attempts = request.with_earlier_attempts(),
            .projection = {.steps = request.with_steps()}};
}

std::unexpected<Refusal> refuse_unknown(const JobRef& ref) {
    return refuse(Denial::InvalidJobId, fmt::format("there has never been a job {}", to_string(ref)));
}

}  // namespace

void Desk::receive(Channel channel, Identity caller, std::string_view request) {
    const Peer& peer = state_.peers.at(channel.agent);
    if (!peer.host.empty()) caller.host = peer.host;
    const Role role = !state_.is_admin(caller) ? Role::User : peer.speaks_for_root ? Role::Admin : Role::Guest;
    Call call{std::move(caller), role};
    if (!parse_message(request, call.request)) call.request.Clear();
    if (!advance(channel, call)) calls_.insert_or_assign(channel, std::move(call));
}

void Desk::recalled(Channel channel, Pasts pasts) {
    const auto call = calls_.find(channel);
    if (call == calls_.end()) return;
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
    const Identity& caller = call.caller;
    // A job in root's group could read and write much of what only root should.
    if (request.has_submit() && call.role == Role::User && !state_.peers.at(channel.agent).speaks_for_root &&
        (caller.gid == Gid{0} || std::ranges::count(caller.group_ids, Gid{0}) > 0))
        return refuse(Denial::InvalidUser, "this host may not speak for root's group; use an admin host");
    if (!may_send(call.role, request.kind_case())) {
        if (may_send(Role::Admin, request.kind_case())) {
            return refuse(Denial::InvalidUser, call.role == Role::Guest
                                                   ? "this host may not speak for root; use an admin host"
                                                   : "only an admin may do that");
        }
        return refuse(Denial::BadRequest, "the controller, Berth " BERTH_VERSION ", does not know this request");
    }

    switch (request.kind_case()) {
        case Request::kPing: return reply_with(&Reply::mutable_pong, describe_health(state_));
        case Request::kSubmit: return take_submission(channel, call);
        case Request::kAttend: return attend(channel, call, request.attend());
        case Request::kActOnJobs: {
            const proto::ActOnJobs& action = request.act_on_jobs();
            const std::size_t keep = action.has_requeue() ? std::numeric_limits<std::size_t>::max() : 0;
            if (lacks_pasts(channel, call, pasts_needed(state_, action, call.pasts), keep)) return std::nullopt;
            return reply_with(&Reply::mutable_outcomes, act_on_jobs(state_, caller, action, call.pasts));
        }
        case Request::kListJobs: return list_jobs(channel, call);
        case Request::kListHistory:
            state_.effects.histories.emplace_back(channel, query_of(request.list_history()));
            is_handed_over_ = true;
            return std::nullopt;
        case Request::kDescribeCluster:
            return reply_with(&Reply::mutable_cluster, describe_cluster(state_, caller, request.describe_cluster()));
        case Request::kReadScript: return read_script(channel, call);
        case Request::kWait: return wait(channel, call);
        case Request::kExplain: {
            const auto ref = decoded<JobRef>(request.explain().job());
            if (lacks_pasts(channel, call, {ref}, examples_shown)) return std::nullopt;
            const Past& past = call.pasts.at(to_string(ref));
            if (past.empty() && !state_.jobs.has_any(ref)) return refuse_unknown(ref);
            return reply_with(&Reply::mutable_explanation, explain(state_, ref, past));
        }
        case Request::kUpdateNodes:
            BERTH_TRY(update_nodes(state_, caller, request.update_nodes(),
                                   call.role == Role::Guest ? &caller.host : nullptr));
            return reply_with(&Reply::mutable_done);
        case Request::kUpdatePartition:
            BERTH_TRY(update_partition(state_, request.update_partition()));
            return reply_with(&Reply::mutable_done);
        case Request::kReconfigure:
            state_.effects.reconfigurations.push_back(channel);
            is_handed_over_ = true;
            return std::nullopt;
        case Request::kManageHosts:
            state_.effects.host_requests.emplace_back(channel, request.manage_hosts());
            is_handed_over_ = true;
            return std::nullopt;
        case Request::kAddAccounts: {
            std::vector<Account> accounts;
            for (const proto::Account& account : request.add_accounts().accounts())
                accounts.push_back(decoded<Account>(account));
            return add_to_accounts(state_.accounts.plan_accounts(accounts), request.add_accounts().dry_run());
        }
        case Request::kAddUsers: {
            const proto::AddUsers& add = request.add_users();
            const std::vector<std::string> users{add.users().begin(), add.users().end()};
            const std::vector<std::string> accounts{add.accounts().begin(), add.accounts().end()};
            return add_to_accounts(state_.accounts.plan_users(users, accounts, add.default_account()), add.dry_run());
        }
        case Request::kListAccounts: return reply_with(state_.accounts.all(), state_.site());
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
    is_handed_over_ = true;
    return std::nullopt;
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
    if (live.empty() && call.pasts.at(to_string(ref)).empty()) return refuse_unknown(ref);

    const Job& job = live.empty() ? call.pasts.at(to_string(ref)).jobs.front() : *state_.jobs.find(live.front());
    if (job.owner().uid != call.caller.uid && !state_.is_admin(call.caller)) {
        return refuse(Denial::AccessDenied, fmt::format("job {} is {}'s", display_id(job), job.owner().user));
    }
    state_.effects.scripts.emplace_back(channel, job.submission());
    is_handed_over_ = true;
    return std::nullopt;
}

Desk::Progress Desk::wait(Channel channel, Call& call) {
    const auto& awaited = call.request.wait().jobs();
    for (int place = call.waited_for == 0 ? 0 : awaited.size(); place < awaited.size(); ++place) {
        if (JobId{awaited[place].id()} >= state_.jobs.next_id()) return refuse_unknown(decoded<JobRef>(awaited[place]));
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
    JobsEncoder examples{*waited.mutable_examples()};
    for (const JobRef& ref : refs) {
        const Past& past = call.pasts.at(to_string(ref));
        if (past.empty()) return refuse_unknown(ref);
        waited.set_completed(waited.completed() + past.completed);
        waited.set_unsuccessful(waited.unsuccessful() + past.unsuccessful);
        waited.set_highest_exit_code(std::max(waited.highest_exit_code(), past.highest_exit_code));
        for (const Job& job : past.jobs) {
            if (job.state != JobState::Completed && std::cmp_less(waited.examples().jobs_size(), examples_shown))
                examples.add(job);
        }
    }
    return reply_with(&proto::Reply::mutable_waited, std::move(waited));
}

Desk::Progress Desk::add_to_accounts(Verdict<AccountTree> planned, bool is_dry_run) {
    const AccountTree additions = BERTH_TRY(std::move(planned));
    if (!is_dry_run) {
        state_.accounts.merge(additions);
        state_.effects.changes.accounts.push_back(additions);
    }
    return reply_with(additions, state_.site());
}

}  // namespace berth
