/// A controller's whole life: on a shared store, it stands by until it can take the lead, and again if it loses it.
#pragma once

#include <functional>

#include "controller/site_source.h"

namespace berth {

/// Calls `ready` once it serves or stands by. After that, on a shared store, only SIGTERM ends it.
Result<> run_controller(const StateDir& dir, const SiteSource& given, const std::function<void()>& ready);

}  // namespace berth
