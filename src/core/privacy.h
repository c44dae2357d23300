/// What a caller may see under PrivateData: what is their own, and what is in the accounts that they
/// coordinate. Root and operators see all.
#pragma once

#include "core/state.h"

namespace berth {

constexpr bool sees_all(const Caller& caller) { return caller.role != Role::User; }

/// Whether only operators may see the nodes and partitions.
inline bool hides_nodes(const Site& site) { return site.privacy.nodes || site.privacy.partitions; }

/// Of jobs, or of what they used.
Sight sight_of(const State& state, const Caller& caller, bool is_private);

/// The associations that concern a caller.
class Circle {
public:
    Circle(const State& state, const Caller& caller, bool is_private);

    /// An account's own is included if the caller is in it or beneath it.
    bool includes(const AssociationKey& key) const;

private:
    Sight sight_;
    std::string user_;
    std::set<std::string> own_accounts_;
};

/// The refusal for someone who has no say over the job.
std::unexpected<Refusal> refuse_stranger(const State& state, const Job& job);

}  // namespace berth
