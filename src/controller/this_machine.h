/// The site of a cluster that has no configuration.
#pragma once

#include <string>

#include "base/result.h"

namespace berth {

/// A slurm.conf with one node: the processors and memory that this process may use.
Result<std::string> describe_this_machine();

}  // namespace berth
