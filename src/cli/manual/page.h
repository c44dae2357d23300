/// Manual pages, in the man macros of roff.
#pragma once

#include <string>

#include "cli/manual/guide.h"

namespace berth::cli {

std::string manual_page(const Guide& guide);

}  // namespace berth::cli
