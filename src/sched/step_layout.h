/// Fits a step into what its job holds, around the steps that are running.
#pragma once

#include <optional>
#include <span>

#include "model/job.h"
#include "model/refusal.h"
#include "model/site.h"

namespace berth {

/// The step's shares, in the order of the job's. `usable` are the job's shares whose nodes are still
/// alive. Nothing if the step must wait for others to end, and a refusal if it could never run.
Verdict<std::optional<std::vector<StepShare>>> lay_out_step(const StepRequest& request,
                                                            std::span<const NodeShare* const> usable,
                                                            std::span<const Step> running, const Site& site);

}  // namespace berth
