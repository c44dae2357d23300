/// A study as one page that needs no other file, and has no scripts.
#pragma once

#include <string>

#include "sim/study.h"

namespace berth::sim {

std::string html_report(const Study& study);

}  // namespace berth::sim
