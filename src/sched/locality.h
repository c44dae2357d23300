/// Keeping a job's nodes close together on the network.
#pragma once

#include "sched/placement.h"

namespace berth {

/// Places the job under as few leaf switches as it can, and among such choices under the lowest
/// switch. `loose` is what `place_anywhere` gave. Nothing if no one switch has room, or none within
/// the shape's `max_switches`.
std::optional<Placement> draw_together(Placement loose, const Shape& shape, const Inventory& inventory,
                                       const NodeSet& among, const FreeAmounts& free);

}  // namespace berth
