/// TCP ports. The kernel chooses them on hosts where any fixed one may be someone else's.
#pragma once

#include <cstdint>

#include "base/fd.h"

namespace berth {

/// The port that a socket is bound to.
Result<std::uint16_t> port_of(const Fd& socket);

/// A socket on every address of this host, which neither blocks nor listens. With zero the kernel chooses the port.
/// While it is open the kernel gives that port to no one else, but `listen_tcp` may ask for it by number.
Result<Fd> bind_port(std::uint16_t port);

}  // namespace berth
