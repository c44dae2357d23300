/// What srun takes of the variables that describe the job around it, which are also its own defaults.
#pragma once

#include <span>
#include <vector>

#include "request/option_table.h"

namespace berth {

/// Drops those of `inherited` that would keep the step that is `typed` from running, or from running
/// beside others.
void limit_inheritance(std::vector<OptionUse>& inherited, std::span<const OptionUse> typed);

}  // namespace berth
