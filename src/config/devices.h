/// gres.conf. slurm.conf says what each node has; this file says which of that are devices.
#pragma once

#include <span>

#include "config/keys.h"
#include "model/site.h"

namespace berth::config {

/// Gives resources their files, which makes them numbered, and remarks on nodes for which it lists too few.
Result<> read_devices(std::span<const Line> lines, Site& site, Report& report);

}  // namespace berth::config
