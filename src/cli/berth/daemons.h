/// Starting, stopping and sounding out a cluster's daemons on this host.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/state_dir.h"
#include "base/fd.h"
#include "model/refusal.h"
#include "model/rules.h"
#include "proto/client.pb.h"

namespace berth::cli {

/// Daemons that say nothing for this long are restarted, which no job notices.
inline constexpr auto daemon_patience = 5s;

/// With an absolute path, since daemons and jobs work in other folders.
StateDir absolute(const StateDir& dir);

/// Of two commands that would start daemons at once, the second waits here and then finds them up.
Result<Fd> take_turn(const StateDir& dir);

/// Runs `berthd DAEMON WORDS...`, and returns when it serves.
Result<> start_in_background(std::string_view daemon, std::vector<std::string> words, const std::string& log_file);

/// Starts this host's daemons until the cluster answers. `site` is for the controller: the words that follow its
/// folder.
Result<proto::Pong> revive(const StateDir& dir, std::span<const std::string> site = {});

/// Prints what of `wanted` the agent cannot enforce, and how to put the commands on PATH if they are not.
void print_advice(const StateDir& dir, const std::optional<Containment>& wanted);

/// Runs berthd to its end, and returns its output or fails with it.
Result<std::string> run_berthd(std::vector<std::string> arguments, std::string_view input = {});

/// For what a daemon says of a failure: its first line is the message, and the rest the hint.
std::unexpected<Error> fail_with_lines(std::string_view text, std::string_view if_empty);

/// Returns whether it was running. One that does not heed SIGTERM within `grace` is killed.
Result<bool> stop_daemon(const StateDir& dir, Daemon daemon, std::chrono::milliseconds grace);

/// Asks once. Daemons that say nothing within `patience` give Interrupted.
Verdict<proto::Pong> ping(const StateDir& dir, std::chrono::seconds patience);

/// The file that holds the words for the controller, a line each, from `berth up` until `berth down`.
inline std::string configuration_note(const StateDir& dir) { return dir.file("configuration"); }
std::vector<std::string> noted_site(const StateDir& dir);

}  // namespace berth::cli
