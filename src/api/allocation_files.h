/// What the state folder has of a cluster that runs in Slurm's allocations, one after another.
#pragma once

#include <string>
#include <string_view>

#include "api/state_dir.h"
#include "base/fd.h"

namespace berth {

/// Names the latest allocation: Slurm's job id and the controller's host, a line each.
inline std::string allocation_note(const StateDir& dir) { return dir.file("allocation"); }
/// It is written anew for each allocation.
inline std::string allocation_configuration(const StateDir& dir) { return dir.file("slurm.conf"); }

/// Its holder keeps other allocations out.
inline std::string allocation_lock(const StateDir& dir) { return dir.file("allocation.lock"); }

inline bool is_allocation(const StateDir& dir) { return file_exists(allocation_note(dir)); }

/// Opens the line that `berthd scout` prints, among whatever a site's prologs do.
inline constexpr std::string_view scout_mark = "berth-scout|";

}  // namespace berth
