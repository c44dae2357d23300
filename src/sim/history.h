/// The running cluster's own jobs as a trace. The controller is asked for them, since it has the store locked.
#pragma once

#include "base/result.h"
#include "sim/trace.h"

namespace berth::sim {

/// Those that the caller may see, and that were submitted within `window`.
Result<Trace> read_history(Interval window);

}  // namespace berth::sim
