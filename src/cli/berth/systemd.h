/// A real host's daemons under systemd, which then starts them at boot and after a crash.
#pragma once

#include "api/state_dir.h"
#include "base/result.h"

namespace berth::cli {

/// Whether systemd runs this host, and has Berth's units for that folder.
bool has_units(const StateDir& dir);

/// Enables and starts the daemon's unit, and returns when the daemon runs.
Result<> start_unit(const StateDir& dir, Daemon daemon);

}  // namespace berth::cli
