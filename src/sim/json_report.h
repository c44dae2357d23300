/// A study for programs to read.
#pragma once

#include <string>

#include "sim/study.h"

namespace berth::sim {

/// An object for a lone trial, and an array of them for several.
std::string json_report(const Study& study);

}  // namespace berth::sim
