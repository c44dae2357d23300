/// The names that the cluster has for a topic of completion.
#pragma once

#include <string>
#include <vector>

#include "cli/manual/topics.h"

namespace berth::cli {

/// Someone waits at a prompt, so any failure gives no names, and a cluster that is slow to answer ends the process.
std::vector<std::string> live_names(Topic topic);

}  // namespace berth::cli
