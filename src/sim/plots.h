/// What the HTML report plots of a study, with a curve for each trial.
#pragma once

#include <vector>

#include "sim/plot.h"
#include "sim/study.h"

namespace berth::sim {

std::vector<Plot> plots_of(const Study& study);

}  // namespace berth::sim
