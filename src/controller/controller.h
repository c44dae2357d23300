/// The controller: the shell that gives the state machine its clock, its sockets and its store.
#pragma once

#include <functional>
#include <string>

#include "api/state_dir.h"
#include "base/result.h"

namespace berth {

/// `configuration` is the path of slurm.conf, or empty for this machine. Calls `ready` once agents can
/// connect. Returns on SIGTERM, or if the store can no longer be read.
Result<> run_controller(const StateDir& dir, const std::string& configuration, const std::function<void()>& ready);

}  // namespace berth
