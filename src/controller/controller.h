/// The controller: the shell that gives the state machine its clock, its sockets and its store.
#pragma once

#include <functional>

#include "controller/site_source.h"
#include "core/state.h"

namespace berth {

/// What a controller serves under.
struct Charter {
    StateDir dir;
    SiteSource source;
    Installation installation;
    StoreAddress store;
    /// On a shared store: fails once the lead may have passed to another, or ought to. It is told for how long no
    /// other host has been heard.
    std::function<Result<>(std::chrono::milliseconds solitude)> check_lead;
    /// On a shared store: lets another take the lead. A commit that is still under way is fenced by its epoch.
    std::function<void()> resign;
};

/// Calls `ready` once agents can connect. Returns on SIGTERM, or fails when the store is lost to it.
Result<> serve(const Charter& charter, RunnableSite site, const std::function<void()>& ready);

}  // namespace berth
