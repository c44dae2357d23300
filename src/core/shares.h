/// Keeping fair share up to date, and telling sshare and sprio of it.
#pragma once

#include "core/state.h"

namespace berth {

/// For a directory that has changed, or a new layout.
void rebuild_shares(State& state);

/// Works the shares out again if any job waits, and they are older than it is worth letting them get.
void refresh_shares(State& state);
/// The same for someone who is about to look, and so should see this second's.
void refresh_shares_now(State& state);

ShareReport report_shares(State& state, const Caller& caller, const proto::ListShares& request);

/// What the job's priority is now.
std::uint32_t current_priority(const State& state, const Job& job);
/// The same in parts, for each of its partitions.
Priorities priorities_of(const State& state, const Job& job);

}  // namespace berth
