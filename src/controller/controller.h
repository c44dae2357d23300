/// The controller: the shell that gives the state machine its clock, its sockets and its store.
#pragma once

#include <functional>

#include "api/state_dir.h"
#include "controller/site_source.h"

namespace berth {

/// Calls `ready` once agents can connect. Returns on SIGTERM, or if the store can no longer be read.
Result<> run_controller(const StateDir& dir, SiteSource source, const std::function<void()>& ready);

}  // namespace berth
