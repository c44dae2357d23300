/// What users and admins do to jobs: cancel, signal, hold, release, requeue, suspend, resume, update.
#pragma once

#include <deque>

#include "core/state.h"

namespace berth {

/// The ended jobs that an action reads. Those of a requeue must come whole.
std::vector<JobRef> pasts_needed(const State& state, const proto::ActOnJobs& request, const Pasts& pasts);

/// One request, carried out a thousand jobs at a time. All that it is given must outlive it.
class Action {
public:
    Action(State& state, const Caller& caller, const proto::ActOnJobs& request, const Pasts& pasts);

    /// Nothing until it is done.
    std::optional<proto::Outcomes> proceed();

private:
    bool find_more();
    void take_up(const JobRef& ref);
    void note(std::string job, const Verdict<>& verdict);
    void act_on_record(JobId id);
    void act_on(Job& job);
    Verdict<> apply(Job& job);
    bool revive(const JobRef& ref);
    Verdict<> revive(const Job& ended);

    State& state_;
    const Caller& caller_;
    const proto::ActOnJobs& request_;
    const Pasts& pasts_;
    const JobFilter filter_;
    const JobId first_newcomer_;                    // Jobs that are submitted meanwhile are left alone.
    std::map<JobId, std::set<std::string>> steps_;  // Those that are named. Empty text is the whole job.
    std::deque<JobRef> refs_;                       // Yet to be looked up.
    JobId unsearched_{};                            // If none is named, the first id that is yet to be.
    std::deque<JobId> found_;
    proto::Outcomes outcomes_;
};

}  // namespace berth
