/// Small changes that would let a barred job run. Each is tried before it is offered.
#pragma once

#include <string>
#include <vector>

#include "core/layout.h"

namespace berth {

/// Each is one option, such as "--mem=240000M" or "--partition=m3m", and is enough alone.
std::vector<std::string> nearest_requests(Layout& layout, const JobSpec& spec, PartitionIndex partition);

}  // namespace berth
