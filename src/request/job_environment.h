/// The variables that a submission carries: those that --export picks, and those that options set.
#pragma once

#include <string_view>

#include "request/scan.h"

namespace berth {

/// Fills the payload's `environment` and `login_environment`. `file` is what --export-file holds,
/// which takes the place of the caller's variables.
Result<> export_environment(JobOptions& options, Environment caller, std::optional<std::string_view> file);

}  // namespace berth
