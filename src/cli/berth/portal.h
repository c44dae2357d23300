/// What other subcommands need of this host's portal.
#pragma once

#include <string>

#include "base/result.h"

namespace berth::cli {

/// `folder` has its files. Returns whether it was running.
Result<bool> stop_portal(const std::string& folder);

}  // namespace berth::cli
