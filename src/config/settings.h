/// What `scontrol show config` prints.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "config/lines.h"
#include "model/site.h"

namespace berth::config {

/// `pairs` are slurm.conf's keys for the whole cluster. Any user may read the result, so it holds
/// only keys that are known to carry no secret.
std::vector<Setting> list_settings(const Site& site, std::span<const Pair> pairs, std::string_view path);

}  // namespace berth::config
