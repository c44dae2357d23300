/// The mail that --mail-type asks for, with Slurm's subjects and variables. Unless it asks for
/// ARRAY_TASKS, an array gets one when its first task begins and one when its last ends.
#pragma once

#include "core/state.h"

namespace berth {

void mail_start(State& state, const Job& job);
/// `array` is the whole of the job's array, if that has ended with it.
void mail_end(State& state, const Job& job, const Past* array);
void mail_requeue(State& state, const Job& job);
void mail_invalid_dependency(State& state, const Job& job);

/// When a running job is next due to be reminded of its time limit.
std::optional<Time> next_reminder(const State& state, const Job& job);
void mail_reminder(State& state, Job& job);

/// A message of Berth's own, which no job has asked for.
void mail_user(State& state, const std::string& user, std::string_view subject, std::string body);

/// Why a request's mail will not go as it asks, if it will not.
std::optional<std::string> mail_warning(const Site& site, const JobRequest& request);

}  // namespace berth
