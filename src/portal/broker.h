/// The part of the portal that keeps its privilege. It reads nothing from the network: it forks, and becomes a user.
#pragma once

#include "api/state_dir.h"
#include "base/fd.h"
#include "model/portal.h"
#include "portal/answer.h"

namespace berth::portal {

/// Serves the orders that come on `line` until that closes. Returns whether it was dismissed first.
bool run_broker(const Fd& line, const StateDir& dir, const PortalRules& rules);

void dismiss_broker(const Fd& line);

/// Returns the order's socket.
Result<Fd> place_order(const Fd& line, const Order& order);

}  // namespace berth::portal
