/// Finding the job that a route names, and what the API says of any job.
#pragma once

#include "webapi/call.h"

namespace berth::webapi {

/// Live or past. For an array's own id, its waiting tasks if it has any.
Verdict<Job> find_job(Call& call);
Verdict<Job> find_own_job(Call& call);

bool is_mine(const Job& job);

/// As routes take it.
std::string id_of(const Job& job);

std::int64_t gpus_in(std::span<const Gres> gres);
std::string_view name_of(AppKind kind);

Json describe_job(const Job& job, const PortalRules& rules, Time now);

/// A connection to the app of a running job, by way of the agents. Without `connects`, it only asks whether the app is
/// there: a VNC server takes a caller who hangs up for an intruder. It is in tunnels.cpp.
Verdict<Fd> attach_to_app(const Job& job, bool connects);

/// The last line of the output of a job that has ended, which for an app that could not start says why. It is in
/// logs.cpp.
std::string last_words(const Job& job);

}  // namespace berth::webapi
