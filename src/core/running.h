/// A job's attempts: starting one, telling its node what is wanted of it, and taking in its end.
#pragma once

#include "core/state.h"

namespace berth {

/// Starts what the planner offers, up to `most` jobs. Returns whether there may be more.
bool start_jobs(State& state, int most);

/// Books what a job that is already running holds, in a new layout.
void occupy_again(State& state, const Job& job);

/// Tells the planner and the node of a change to a running job's limit or state.
void revise(State& state, Job& job);

/// Has the job's processes stopped. It ends with `outcome` when they are gone, or waits again if that is Requeued.
void stop(State& state, Job& job, JobState outcome, std::optional<Uid> by = {}, std::string explanation = {});

/// Stops a job whose node has failed, to run again if it may.
void stop_for_node_failure(State& state, Job& job, std::string explanation);

void send_signal(State& state, const Job& job, int number, bool to_descendants);

/// The next attempt of a job, waiting. The one that is over goes to the history.
Job next_attempt(State& state, Job ended);

/// An agent has connected. What it runs is brought into line with what it should run.
void greet(State& state, AgentId agent, const proto::Hello& hello);

void take_end(State& state, const proto::Ended& ended);

}  // namespace berth
