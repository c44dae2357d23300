/// TCP sockets that do not block, and that fail by themselves when their link is cut.
#pragma once

#include <sys/socket.h>

#include <string>
#include <vector>

#include "base/fd.h"
#include "trust/endpoint.h"

namespace berth {

struct Address {
    sockaddr_storage bytes{};
    socklen_t size = sizeof bytes;
};

/// Asks the name service, and so may hang. Never empty.
Result<std::vector<Address>> resolve(const Endpoint& endpoint);

/// The socket becomes writable when the connection is made or has failed, and `connection_made` then tells which.
Result<Fd> start_connecting(const Address& address);
Result<> connection_made(int socket);

/// On every address of this host.
Result<Fd> listen_tcp(std::uint16_t port);

/// For logs.
std::string peer_address(int socket);

}  // namespace berth
