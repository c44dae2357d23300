/// A host's daemon: the shell round the foreman, the relay, the switchboard and the inspector.
#pragma once

#include <functional>

#include "api/state_dir.h"
#include "base/result.h"

namespace berth {

/// Calls `ready` once commands can connect. Returns on SIGTERM, and leaves its jobs running.
Result<> run_agent(const StateDir& dir, const std::function<void()>& ready);

}  // namespace berth
