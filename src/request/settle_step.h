/// The rules that make a step of srun's options, inside a job or for a job of its own.
#pragma once

#include "request/scan.h"

namespace berth {

/// Does what `settle_options` does, and then fills `options.step`.
Parsed<> settle_step(JobOptions& options, Environment environment);

}  // namespace berth
