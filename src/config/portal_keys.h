/// The portal's part of berth.conf: the keys that begin with Portal, and the App lines.
#pragma once

#include "config/keys.h"
#include "model/site.h"

namespace berth::config {

/// A relative path is in `folder`.
Result<> read_portal_key(const Pair& pair, const std::string& folder, PortalRules& rules, Report& report);
Result<> read_app(const Line& line, const std::string& folder, Site& site, Report& report);

/// Once all are read: whether they make sense together.
Result<> check_portal(const PortalRules& rules, const Report& report);

}  // namespace berth::config
