/// The cluster's record of offences, and of who has lost their access. Each host is kept told of it.
#pragma once

#include "core/state.h"

namespace berth {

/// For a host whose agent is connected.
void send_roster(State& state, const std::string& host);

void take_accusation(State& state, const std::string& host, const proto::Accusation& accusation);

/// Refuses a user whose access is revoked.
Verdict<> check_access(const State& state, Uid uid);

Verdict<Roster> list_conduct(State& state, const Caller& caller, const proto::ListConduct& request);
Verdict<> change_access(State& state, const Caller& caller, const proto::ChangeAccess& request);

}  // namespace berth
