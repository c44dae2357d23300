/// Finding out what this host has. A daemon leaves that to a process of its own, `berthd survey`, because the
/// libraries take more memory than the daemon does, and a GPU's driver may hang.
#pragma once

#include "base/result.h"
#include "proto/hardware.pb.h"

namespace berth {

/// Asks hwloc.
Result<proto::Hardware> find_processors();

/// Asks NVML. `library` is for dlopen.
proto::Hardware find_gpus(const char* library = "libnvidia-ml.so.1");

/// What `berthd survey` does. It ends the process if NVML hangs.
Result<> print_survey();

/// Runs `berthd survey` and waits for it.
Result<proto::Hardware> run_survey();

}  // namespace berth
