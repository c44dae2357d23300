#include "api/client.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <unordered_set>

#include <fmt/core.h>

#include "api/framing.h"
#include "api/unix_socket.h"

namespace berth {
namespace {

/// Whether a request that may have been carried out can be sent again.
bool is_repeatable(const proto::Request& request) {
    if (request.has_act_on_jobs()) return request.act_on_jobs().has_cancel() || request.act_on_jobs().has_relinquish();
    return !request.has_update_partition() && !request.has_change_accounts() && !request.has_update_reservation();
}

/// Drops the first sighting of each job that was listed unfinished and then again as ended.
void keep_latest(std::vector<Job>& jobs) {
    std::unordered_set<JobId> ended;
    for (const Job& job : jobs) {
        if (has_ended(job.state)) ended.insert(job.id);
    }
    if (!ended.empty())
        std::erase_if(jobs, [&](const Job& job) { return !has_ended(job.state) && ended.contains(job.id); });
}

}  // namespace

Verdict<> require_up(const StateDir& dir, Denial denial) {
    if (::access(dir.client_socket().c_str(), W_OK) == 0) return {};
    return refuse(denial, fmt::format("no cluster that you may use is up in {}; `berth up` starts one", dir.path()));
}

std::unexpected<Refusal> lost_agent(Denial denial, const Error& cause) {
    return refuse(denial, fmt::format("{}; `berth up` restarts a daemon that has stopped", cause.message));
}

Verdict<proto::Reply> Client::call(const proto::Request& request) {
    proto::Reply answer;
    BERTH_TRY(exchange(request, [&](proto::Reply& reply) { answer.Swap(&reply); }));
    return answer;
}

Verdict<std::vector<Job>> Client::list_jobs(const proto::ListJobs& query) {
    // A longer listing takes seconds of a host that others share.
    constexpr std::size_t most_jobs_in_a_hurry = 100'000;
    proto::Request request;
    *request.mutable_list_jobs() = query;
    std::vector<Job> jobs;
    BERTH_TRY(exchange(request, [&](const proto::Reply& reply) {
        // Pages that stay untouched cost nothing, while growing by steps would touch each twice.
        if (reply.more()) jobs.reserve(1 << 16);
        const bool was_hurried = jobs.size() <= most_jobs_in_a_hurry;
        decode_jobs(reply.jobs(), jobs);
        if (const sched_param none{}; was_hurried && jobs.size() > most_jobs_in_a_hurry)
            ::sched_setscheduler(0, SCHED_IDLE, &none);
    }));
    keep_latest(jobs);
    return jobs;
}

Verdict<> Client::list_jobs(const proto::ListJobs& query, const Visit& visit) {
    proto::Request request;
    *request.mutable_list_jobs() = query;
    return visit_jobs(request, visit);
}

Verdict<> Client::list_history(const proto::ListHistory& query, const Visit& visit) {
    proto::Request request;
    *request.mutable_list_history() = query;
    return visit_jobs(request, visit);
}

Verdict<> Client::visit_jobs(const proto::Request& request, const Visit& visit) {
    std::vector<Job> jobs;
    return exchange(request, [&](const proto::Reply& reply) {
        jobs.clear();
        decode_jobs(reply.jobs(), jobs);
        visit(jobs);
    });
}

Verdict<> Client::exchange(const proto::Request& request, const Receiver& receive) {
    std::string frame;
    append_frame(frame, request);
    if (frame.size() > max_request_frame) {
        return refuse(Denial::TooLarge, fmt::format("a request may take {} MiB at most", max_request_frame >> 20));
    }

    // The wall clock, since it also counts the time that this machine spends asleep.
    using Clock = std::chrono::system_clock;
    const Clock::time_point deadline = request.has_wait() ? Clock::time_point::max() : Clock::now() + patience_;
    bool outlasts_down = false;
    for (auto pause = 2ms;; pause = std::min(2 * pause, 250ms)) {
        bool has_received = false;
        Verdict<> verdict = try_once(frame, receive, has_received);
        if (verdict) return {};
        const Denial denial = verdict.error().denial;
        const bool may_repeat = denial == Denial::Interrupted && is_repeatable(request) && !has_received;
        if (denial != Denial::Unavailable && !may_repeat) return verdict;

        // Jobs outlast `berth down`, so a wait for them that has reached the cluster does too.
        outlasts_down = outlasts_down || (request.has_wait() && socket_);
        socket_ = Fd{};
        if (!outlasts_down) BERTH_TRY(require_up(dir_, denial));
        std::this_thread::sleep_for(pause);
        if (Clock::now() >= deadline) return verdict;
    }
}

Verdict<> Client::try_once(std::string_view frame, const Receiver& receive, bool& has_received) {
    if (!socket_) {
        auto socket = connect_unix(dir_.client_socket());
        if (!socket) return lost_agent(Denial::Unavailable, socket.error());
        socket_ = std::move(*socket);
    }
    proto::Reply reply;
    if (const auto sent = send_bytes(socket_.get(), frame); !sent) {
        // An agent that turns a caller away says why, and does not wait for the request.
        if (receive_message(socket_.get(), reply, buffer_) && reply.has_refusal())
            return std::unexpected{decoded<Refusal>(reply.refusal())};
        return lost_agent(Denial::Unavailable, sent.error());
    }
    for (bool more = true; more; has_received = true) {
        const auto received = receive_message(socket_.get(), reply, buffer_);
        if (!received) return lost_agent(Denial::Interrupted, received.error());
        if (reply.has_refusal()) return std::unexpected{decoded<Refusal>(reply.refusal())};
        more = reply.more();
        receive(reply);
    }
    return {};
}

}  // namespace berth
