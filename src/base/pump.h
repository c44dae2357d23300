/// Carrying bytes between descriptors that block, for a process that has nothing else to do.
#pragma once

#include <functional>
#include <initializer_list>

namespace berth {

/// Until `from` ends or `to` takes no more.
void pump(int from, int to);

/// Runs each in a child until the peer of `socket` hangs up or a child shuts it down. Then it kills them, since one may
/// be stuck in a write.
void run_until_hang_up(int socket, std::initializer_list<std::function<void()>> works);

/// Between a caller and what it has asked for, until either ends.
void pump_both_ways(int caller, int callee);

}  // namespace berth
