/// Jobs that wait for other jobs. A condition is judged once when it is set, and again only when
/// its own target starts or ends. A job whose conditions change is put up for review.
#pragma once

#include <string_view>

#include "core/state.h"

namespace berth {

/// The jobs that a dependency names and that are not in memory.
std::vector<JobRef> ended_targets(const State& state, std::string_view dependency);
std::vector<JobRef> ended_targets(const State& state, const Dependency& dependency);

/// Refuses a dependency on a job that never existed.
Verdict<Boxed<Dependency>> admit_dependency(const State& state, std::string_view text, const Pasts& pasts);

/// Whether the job would come to wait for itself.
bool is_circular(const State& state, const Job& job, const Dependency& dependency);

/// Drops the conditions that are met already, and watches for the rest.
void judge_dependency(State& state, Job& job, const Pasts& pasts);

/// For a record that is new or renamed: it watches its targets, and singletons of its name watch it.
void watch(State& state, const Job& job);
/// For a record that has ended or is about to be renamed.
void leave_namesakes(State& state, const Job& job);

/// For a record that has gone back to the queue, where it holds up only the singletons behind it.
void reconsider_namesakes(State& state, const Job& job);

/// Drops the conditions whose delays are over. Returns when the next one is.
std::optional<Time> expire_delays(State& state, Job& job);

bool can_never_be_met(const Dependency& dependency);

void announce_start(State& state, const Job& job);
/// `array` is the whole of the job's array, if that has ended with it.
void announce_end(State& state, const Job& job, const Past* array);

}  // namespace berth
