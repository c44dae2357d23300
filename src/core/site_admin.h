/// Changes to the nodes, the partitions and the configuration as a whole. The jobs are kept.
#pragma once

#include "core/state.h"

namespace berth {

/// Lays the jobs out on a new site.
void install(State& state, Site site);
/// The same for new accounts or reservations.
void lay_out_again(State& state);

/// Of a partition or a reservation, as `kind` says.
Verdict<> check_name(const std::string& name, std::string_view kind, Denial denial);

/// `only_on` may name the one host whose nodes the caller may change.
Verdict<> update_nodes(State& state, const Identity& caller, const proto::UpdateNodes& update,
                       const std::string* only_on);
Verdict<> update_partition(State& state, const proto::UpdatePartition& update);

}  // namespace berth
