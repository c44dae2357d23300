/// Jobs that copy files. A transfer stands alone, or stages another job's files in before it or out after it.
#pragma once

#include "core/narrative.h"
#include "core/state.h"

namespace berth {

/// Sends a transfer to the transfer nodes, whatever it asks for, and keeps other jobs from them.
Verdict<> steer(const Site& site, JobRequest& request);

/// The ids that a submission's transfers get, if it gets `id`. Nothing if it stages no files.
Boxed<Staging> staging_of(const proto::Submission& submission, JobId id);

/// The transfer that makes `copies` for a job.
proto::Submission stage_for(const Job& job, std::string_view name,
                            const google::protobuf::RepeatedPtrField<proto::Copy>& copies, std::uint32_t umask);

/// For a job that nothing but its staging holds back. Sets off the stage-in, if that is what it waits for.
Reason await_turn(State& state, const Job& job);

/// Passes the turn on from a job that has ended. `array` is the whole of its array, if that has ended with it.
void pass_turn(State& state, const Job& job, const Past* array);

/// What a transfer copies, and how a job and its transfers wait for each other.
void explain_transfers(const State& state, const Job& job, const Narrative& story);

}  // namespace berth
