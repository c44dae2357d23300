/// Manual pages, in the man macros of roff.
#pragma once

#include <string>

#include "cli/manual/guide.h"

namespace berth::cli {

/// "sbatch", or "berth-up" for `berth up`.
std::string page_name(std::string_view command);

std::string manual_page(const Guide& guide);

}  // namespace berth::cli
