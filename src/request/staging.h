/// A script's #BERTH lines, which ask for files to be copied before the job and after it.
#pragma once

#include <span>

#include "request/script.h"

namespace berth {

/// Skips the other directives. A relative path is in the job's folder, so that must be known.
Parsed<> read_staging(std::span<const Directive> directives, std::string_view script_name, Submission& submission);

}  // namespace berth
