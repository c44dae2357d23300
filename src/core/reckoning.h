/// Taking in what a host says of its attempts, or its silence.
#pragma once

#include "core/state.h"

namespace berth {

/// Leaves chores that launch on a host what never arrived there, and stop what should not be there.
void reconcile(State& state, const std::string& name, const proto::Hello& hello);

void take_end(State& state, const std::string& name, const proto::Ended& ended);

/// Leaves chores that take a host's processes for dead. Each job is told that its node there met with `fate`.
void write_off(State& state, const std::string& host, const std::string& fate);

}  // namespace berth
