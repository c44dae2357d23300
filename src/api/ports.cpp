#include "api/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <fmt/core.h>

namespace berth {

Result<std::uint16_t> port_of(const Fd& socket) {
    // Both families have the port in the same place.
    sockaddr_in6 address{};
    socklen_t size = sizeof address;
    if (::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
        return fail_errno("cannot find a socket's port");
    return ntohs(address.sin6_port);
}

Result<Fd> bind_port(std::uint16_t port) {
    // With zeros after its port, it is every address in either family.
    sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htons(port)};
    Fd socket{::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    if (!socket) {
        address.sin6_family = AF_INET;
        socket = Fd{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    }
    const int no = 0;
    const int yes = 1;
    ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
    // If the kernel is to choose, reuse is allowed only afterwards, so that it chooses a port that no one has.
    if (port != 0) ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0) {
        return fail_errno(fmt::format("cannot listen on port {}", port));
    }
    return socket;
}

}  // namespace berth
