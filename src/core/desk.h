/// Takes each request through to its last reply. Most are answered at once; the rest are kept here
/// while they wait for the store, for jobs to end, for their caller to read or for their next turn.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/actions.h"
#include "core/attendance.h"
#include "core/listing.h"
#include "core/state.h"

namespace berth {

class Desk {
public:
    explicit Desk(State& state) : state_{state}, attendance_{state} {}

    Attendance& attendance() { return attendance_; }

    void receive(Channel channel, Identity caller, std::string_view request);
    void recalled(Channel channel, Pasts pasts);
    void chunk_delivered(Channel channel);
    void abandon(Channel channel);
    void abandon_all(AgentId agent);

    /// Takes up the requests that were waiting for the jobs that have just ended.
    void notice_ends();

    /// Whether any request waits for a later turn: an action on many jobs, or one that came during chores.
    bool is_behind() const { return !put_off_.empty(); }
    void take_up_next();

private:
    struct Call {
        Caller caller;
        proto::Request request;
        Pasts pasts;
        std::optional<Listing> listing;
        std::optional<Action> action;
        int waited_for = 0;                 // How many of a Wait's jobs are known to have ended.
        bool has_missed_a_requeue = false;  // Since it last heard from the store.
        bool was_live = false;              // The job of an Explain, when the store was asked.
    };

    /// A reply, or nothing yet.
    using Progress = Verdict<std::optional<proto::Reply>>;

    /// Returns whether the call is over.
    bool advance(Channel channel, Call& call);
    Progress serve(Channel channel, Call& call);
    bool lacks_pasts(Channel channel, const Call& call, std::vector<JobRef> refs, std::size_t keep);
    bool send_chunk(Channel channel, Listing& listing);

    Progress take_submission(Channel channel, Call& call);
    Progress attend(Channel channel, const Call& call, const proto::Attend& request,
                    std::vector<std::string> warnings = {});
    Progress act(Channel channel, Call& call);
    Progress list_jobs(Channel channel, Call& call);
    Progress read_script(Channel channel, Call& call);
    Progress wait(Channel channel, Call& call);
    Progress explain_job(Channel channel, Call& call);
    Progress put_off(Channel channel);
    /// The shell answers it.
    Progress hand_over();

    State& state_;
    Attendance attendance_;
    std::map<Channel, Call> calls_;
    std::deque<Channel> put_off_;
    std::set<std::pair<JobId, Channel>> waiters_;
    /// The requeues that wait for the store, and the attempts that have ended since they asked it.
    std::map<Channel, std::set<Attempt>> requeues_;
    bool is_handed_over_ = false;
};

}  // namespace berth
