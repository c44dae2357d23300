/// The rules that tie job options to each other, applied once all of them are known.
#pragma once

#include "request/job_options.h"

namespace berth {

/// Refuses options that contradict each other, and works out the counts that follow from others.
/// It leaves whatever needs the site to the controller.
Parsed<> settle_options(JobOptions& options);

}  // namespace berth
