#include "core/privacy.h"

#include <fmt/core.h>

namespace berth {

Sight sight_of(const State& state, const Caller& caller, bool is_private) {
    if (!is_private || sees_all(caller)) return {};
    Sight sight{true, caller.uid};
    for (const auto& [name, account] : state.directory.accounts) {
        if (state.directory.coordinates(caller.user, name)) sight.accounts.insert(name);
    }
    return sight;
}

Circle::Circle(const State& state, const Caller& caller, bool is_private)
    : sight_{sight_of(state, caller, is_private)}, user_{caller.user} {
    if (!sight_.is_limited) return;
    std::set<std::string> lowest = sight_.accounts;
    for (const auto& [key, association] : state.directory.associations) {
        if (key.user == user_) lowest.insert(key.account);
    }
    for (std::string account : lowest) {
        while (!account.empty() && own_accounts_.insert(account).second)
            account = state.directory.accounts.at(account).parent;
    }
}

bool Circle::includes(const AssociationKey& key) const {
    if (!sight_.is_limited || sight_.accounts.contains(key.account)) return true;
    return key.user.empty() ? own_accounts_.contains(key.account) : key.user == user_;
}

std::unexpected<Refusal> refuse_stranger(const State& state, const Job& job) {
    return refuse(Denial::AccessDenied, fmt::format("job {} is {}'s", display_id(job),
                                                    state.site().privacy.jobs ? "someone else" : job.owner().user));
}

}  // namespace berth
