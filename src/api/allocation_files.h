/// What the state folder has of a cluster that runs in Slurm's allocations, one after another.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "api/state_dir.h"
#include "base/fd.h"

namespace berth {

/// Names the latest allocation: Slurm's job id and the controller's host, a line each.
inline std::string allocation_note(const StateDir& dir) { return dir.file("allocation"); }
/// It is written anew for each allocation.
inline std::string allocation_configuration(const StateDir& dir) { return dir.file("slurm.conf"); }

bool is_allocation(const StateDir& dir);

/// Keeps other allocations out for as long as the result is open. Nothing, if one is in.
Result<std::optional<Fd>> lock_allocation(const StateDir& dir);
/// The number means something only on the holder's host. The holder must not ask, or it loses the lock.
Result<std::optional<pid_t>> holder_of_allocation(const StateDir& dir);

/// Opens the line that `berthd scout` prints, among whatever a site's prologs do.
inline constexpr std::string_view scout_mark = "berth-scout|";

/// While it lasts, a StateDir gives the paths of another host's part. For a process with one thread.
class AsHost {
public:
    explicit AsHost(const std::string& host);
    AsHost(const AsHost&) = delete;
    ~AsHost();

private:
    std::optional<std::string> earlier_;
};

}  // namespace berth
