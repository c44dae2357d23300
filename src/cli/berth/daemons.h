/// Starting, stopping and sounding out a cluster's daemons on this host.
#pragma once

#include <chrono>
#include <string>

#include "api/state_dir.h"
#include "model/refusal.h"
#include "proto/client.pb.h"

namespace berth::cli {

/// With an absolute path, since daemons and jobs work in other folders.
StateDir absolute(const StateDir& dir);

/// Returns when the daemon serves. `configuration` is for the controller, and may be empty.
Result<> start_daemon(const StateDir& dir, Daemon daemon, const std::string& configuration);

/// Returns whether it was running. One that does not heed SIGTERM within `grace` is killed.
Result<bool> stop_daemon(const StateDir& dir, Daemon daemon, std::chrono::milliseconds grace);

/// Asks once. Daemons that say nothing within `patience` give Interrupted.
Verdict<proto::Pong> ping(const StateDir& dir, std::chrono::seconds patience);

/// The file that names the slurm.conf of a cluster from `berth up` until `berth down`.
inline std::string configuration_note(const StateDir& dir) { return dir.file("configuration"); }

}  // namespace berth::cli
