/// cgroup.conf: what a job is held to.
#pragma once

#include <span>

#include "config/keys.h"
#include "model/rules.h"

namespace berth::config {

/// Unless `is_heeded`, the lines are checked and contain nothing.
Result<Containment> read_containment(std::span<const Line> lines, bool is_heeded, Report& report);

}  // namespace berth::config
