/// A study for a terminal.
#pragma once

#include <string>

#include "sim/study.h"

namespace berth::sim {

std::string text_report(const Study& study, std::size_t most_accounts);

}  // namespace berth::sim
