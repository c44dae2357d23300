/// Carrying bytes between descriptors that block, for a process that has nothing else to do.
#pragma once

namespace berth {

/// Returns whether it was `from` that ended, and not `to`.
bool pump(int from, int to);

/// Both ways between two sockets, until either ends. It forks for one of the ways.
void pump_both_ways(int one, int other);

}  // namespace berth
