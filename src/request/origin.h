/// What a job or a step takes from the process that asks for it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "request/scan.h"

namespace berth {

/// A command line that is only ever shown, cut so that it cannot crowd the rest out of `max_request_bytes`.
std::string shown_line(std::string_view first, std::span<const std::string> rest);

/// Fills in the folders and the command line.
Result<> describe_origin(JobOptions& options, std::string_view command, std::span<const std::string> words);

/// Fills in the payload's umask and resource limits.
Result<> take_process_settings(JobOptions& options, Environment environment);

}  // namespace berth
