/// Which process, if any, is a cluster's controller or agent on this host. The kernel drops a lock
/// when its holder dies, so unlike a pid file it cannot name the wrong process.
#pragma once

#include <sys/types.h>

#include <optional>

#include "api/state_dir.h"
#include "base/fd.h"

namespace berth {

/// Makes this process the daemon for as long as the result is open, and writes its pid file.
Result<Fd> take_role(const StateDir& dir, Daemon daemon);

/// Zero for a process in another PID namespace.
Result<std::optional<pid_t>> holder_of_role(const StateDir& dir, Daemon daemon);

}  // namespace berth
