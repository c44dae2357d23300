/// Reasons and limits in plain words.
#pragma once

#include <string>
#include <string_view>

#include "model/limits.h"

namespace berth::cli::show_job {

/// A clause about the job: "jobs of higher priority are ahead of it".
std::string reason_in_words(Reason reason);

/// What a limit counts: "GPUs in use", "time for one job".
std::string limit_in_words(LimitKind kind, std::string_view tres);

}  // namespace berth::cli::show_job
