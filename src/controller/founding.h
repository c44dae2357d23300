/// Making a cluster of real hosts, before any controller runs: its authority, and its first members' files.
#pragma once

#include <span>
#include <string>

#include "api/state_dir.h"
#include "config/load.h"
#include "proto/trust.pb.h"
#include "store/registry.h"
#include "trust/authority.h"

namespace berth {

/// What `berthd init` does: makes the authority unless there is one, and enrols this host as an admin host.
Result<> found_cluster(const StateDir& dir, const std::string& configuration);

/// After `found_cluster`: enrols `hosts` as admin hosts with no tokens, by writing into their parts of a folder that
/// all share. It revokes every other host but this one.
Result<> enrol_in_place(const StateDir& dir, const RunnableSite& runnable, std::span<const std::string> hosts);

/// Agents would never call a controller on a host that slurm.conf leaves out.
Result<> check_is_listed(const Headquarters& headquarters);

/// Fails if the cluster has not been founded.
Result<Authority> read_authority(Registry& registry);

/// Says where this controller and its standbys can be called.
void add_controllers(const RunnableSite& runnable, proto::Directory& directory);

}  // namespace berth
