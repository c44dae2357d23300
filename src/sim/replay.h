/// Plays a trace's users and the agent to the controller's own state machine, on a virtual clock.
#pragma once

#include <cstddef>
#include <functional>

#include "sim/machine.h"
#include "sim/schedule.h"

namespace berth::sim {

/// Is told now and then how many jobs have ended or been dropped.
using Watcher = std::function<void(std::size_t jobs)>;

Schedule replay(const Trace& trace, const Machine& machine, bool takes_outlooks = false, const Watcher& watcher = {});

}  // namespace berth::sim
