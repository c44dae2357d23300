/// The names in a request, looked up in the site. A refusal offers the nearest real name.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sched/shape.h"
#include "syntax/constraint.h"

namespace berth {

/// Ascending, each once.
Verdict<std::vector<NodeIndex>> resolve_nodes(std::string_view hostlist, const Site& site);

Verdict<Constraint> resolve_constraint(std::string_view text, const Site& site);

Verdict<std::vector<LicenceNeed>> resolve_licences(std::string_view text, const Site& site);

/// Fills in `shape.gres` and `shape.pooled_gpus`.
Verdict<> resolve_gres(const ResourceRequest& request, const Site& site, Shape& shape);

/// "there is no KIND "WORD"; did you mean "NAME"?", or a list of the `known` if none is close.
std::string unknown_name(std::string_view kind, std::string_view word, std::vector<std::string> known);

}  // namespace berth
