/// Axes with round numbers on them.
#pragma once

#include "sim/metrics.h"
#include "sim/plot.h"

namespace berth::sim {

/// From 0 to 1, in percentages.
Axis share_axis();

/// Logarithmic, from 1.
Axis count_axis(double most);

/// Logarithmic, in seconds.
Axis wait_axis(Seconds least, Seconds most);

/// In seconds, from the start.
Axis clock_axis(Duration span);

/// The labels are at 0, 1, 2 and so on.
Axis class_axis(const std::vector<std::string>& labels, std::string title);

}  // namespace berth::sim
