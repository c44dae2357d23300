/// Listing and changing the accounts. A change takes effect at once, for the jobs that wait too.
#pragma once

#include "core/state.h"

namespace berth {

/// Gives a new cluster its first accounts.
void found_accounts(State& state, const Site& site);

AccountListing list_accounts(const State& state, const Caller& caller);

Verdict<> change_accounts(State& state, const Caller& caller, const proto::ChangeAccounts& request);

/// Puts a user who is in no account into the site's default one, if it has that.
void enrol(State& state, const std::string& user);

}  // namespace berth
