/// What `berthd move-in` does before a controller starts in a new allocation.
#pragma once

#include <functional>
#include <vector>

#include "api/state_dir.h"
#include "base/result.h"
#include "proto/agent.pb.h"

namespace berth {

/// Gives the results in the spool of the host whose part of the folder `dir` names.
using ResultReader = std::function<std::vector<proto::Marker>(const StateDir& dir)>;

/// Ends the attempts that the last allocation left running: with the results in its spools, or else as having lost
/// their nodes. Then it deletes those hosts' parts of the folder, and enrols the hosts of the new slurm.conf.
Result<> move_in(const StateDir& dir, const ResultReader& read_results);

}  // namespace berth
