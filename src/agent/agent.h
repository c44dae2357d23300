/// A host's daemon: the shell round the foreman, the relay, the switchboard and the inspector.
#pragma once

#include <functional>

#include "api/state_dir.h"
#include "base/fd.h"

namespace berth {

/// Calls `ready` once commands can connect. Returns on SIGTERM, and leaves its jobs running.
Result<> run_agent(const StateDir& dir, const std::function<void()>& ready);

/// Serves until SIGTERM or the end of `lifeline`, and returns when its jobs have been stopped.
Result<> run_agent_in_allocation(const StateDir& dir, Fd lifeline);

}  // namespace berth
