/// TCP ports that the kernel chooses, on hosts where any fixed one may be someone else's.
#pragma once

#include <cstdint>

#include "base/fd.h"

namespace berth {

/// The port that a socket is bound to.
Result<std::uint16_t> port_of(const Fd& socket);

/// A socket that does not listen. While it is open the kernel gives its port to no one else, but `listen_tcp` may ask
/// for it by number.
Result<Fd> reserve_port();

}  // namespace berth
