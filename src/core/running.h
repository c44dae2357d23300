/// A job's attempts: starting one, booking what it holds, and telling its hosts what is wanted of it.
#pragma once

#include "core/state.h"

namespace berth {

/// Starts what the planner offers, for a few milliseconds. Returns whether there may be more.
bool start_jobs(State& state);

/// Counts a running job among its hosts' and its array's.
void register_run(State& state, const Job& job);

/// Books what a running job holds, if the layout is new and still lacks it.
void occupy_again(State& state, const Job& job);

/// Gives back what it held, once it has its ending.
void vacate(State& state, const Job& job);

/// When its room is expected to be free.
Time expected_end(const State& state, const Job& job);

inline Attempt attempt_of(const Job& job) { return {job.id, job.restarts}; }
bool runs_script(const State& state, const Job& job, const std::string& host);
/// The host's agent must be there.
void send_launch(State& state, const Job& job, const std::string& host);
void send_control(State& state, const Job& job, const Deployment& deployment);

/// Tells the planner and the hosts of a change to a running job's limit or state.
void revise(State& state, Job& job);

/// Has the job's processes stopped. It ends so when they are gone, or waits again if the outcome is Requeued.
void stop(State& state, Job& job, Ending ending);

/// Returns whether each of the job's hosts was sent it.
bool send_signal(State& state, const Job& job, proto::SendSignal signal);

bool may_requeue(const Job& job);
/// Whether a job that is being stopped goes back to the queue.
bool will_run_again(const Job& job);

/// The next attempt of a job, waiting. The one that is over goes to the history.
Job next_attempt(State& state, Job ended);

}  // namespace berth
