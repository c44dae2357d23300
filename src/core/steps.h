/// A running job's steps: making one, stopping it, and taking in its end from each of its nodes.
#pragma once

#include "core/state.h"

namespace berth {

/// Null if the step must wait for others to end. `attend` has the request.
Verdict<const Step*> start_step(State& state, Job& job, const proto::Attend& attend, const Identity& caller);

/// Null unless it is unfinished.
Step* find_step(Job& job, StepId id);

void stop_step(State& state, const Job& job, Step& step, std::optional<Uid> by = {});

/// Tells a host, again, of each of the job's steps that it has a part in.
void repeat_steps(State& state, const Job& job, const std::string& host);

/// The end of a lone srun's step stops its job.
void take_step_ends(State& state, Job& job, const std::string& host,
                    const google::protobuf::RepeatedPtrField<proto::StepEnd>& ends);

/// The job has ended on a host with `ending`, and so have those of its steps there that sent no word.
void close_steps(State& state, Job& job, const std::string& host, const Ending& ending);

}  // namespace berth
