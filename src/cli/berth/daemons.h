/// Starting, stopping and sounding out a cluster's daemons on this host.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "api/state_dir.h"
#include "model/refusal.h"
#include "proto/client.pb.h"

namespace berth::cli {

/// With an absolute path, since daemons and jobs work in other folders.
StateDir absolute(const StateDir& dir);

/// Returns when the daemon serves. `site` is for the controller: the words that follow its folder.
Result<> start_daemon(const StateDir& dir, Daemon daemon, std::span<const std::string> site = {});

/// Returns whether it was running. One that does not heed SIGTERM within `grace` is killed.
Result<bool> stop_daemon(const StateDir& dir, Daemon daemon, std::chrono::milliseconds grace);

/// Asks once. Daemons that say nothing within `patience` give Interrupted.
Verdict<proto::Pong> ping(const StateDir& dir, std::chrono::seconds patience);

/// The file that holds the words for the controller, a line each, from `berth up` until `berth down`.
inline std::string configuration_note(const StateDir& dir) { return dir.file("configuration"); }

}  // namespace berth::cli
