/// What `sacct --parsable2` or `--parsable` prints, from Slurm or from Berth.
#pragma once

#include "base/result.h"
#include "sim/trace.h"

namespace berth::sim {

/// Whether it is sacct's output, sound or not, and so not Standard Workload Format.
bool looks_like_sacct(std::string_view text);

Result<Trace> parse_sacct(std::string_view text, const std::string& name);

}  // namespace berth::sim
