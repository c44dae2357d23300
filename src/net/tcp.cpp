#include "net/tcp.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "api/ports.h"

namespace berth {
namespace {

/// A link is dead when it has answered neither data nor probes for this long. Whoever used it calls again.
constexpr int silence_seconds = 10;

void set_option(const Fd& socket, int level, int option, int value) {
    ::setsockopt(socket.get(), level, option, &value, sizeof value);
}

/// A socket that a listener accepts inherits all of these.
void watch_link(const Fd& socket) {
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, silence_seconds - 4);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1);
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 1000 * silence_seconds);
}

}  // namespace

Result<std::vector<Address>> resolve(const Endpoint& endpoint) {
    const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int error = ::getaddrinfo(endpoint.address.c_str(), std::to_string(endpoint.port).c_str(), &wanted, &found);
    if (error != 0) return fail(::gai_strerror(error));
    std::vector<Address> addresses;
    for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
        Address& address = addresses.emplace_back();
        address.size = each->ai_addrlen;
        std::memcpy(&address.bytes, each->ai_addr, address.size);
    }
    ::freeaddrinfo(found);
    return addresses;
}

Result<Fd> start_connecting(const Address& address) {
    Fd socket{::socket(address.bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    if (socket) watch_link(socket);
    if (!socket || (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address.bytes), address.size) != 0 &&
                    errno != EINPROGRESS)) {
        return fail(std::strerror(errno));
    }
    return socket;
}

Result<> connection_made(int socket) {
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
    return error == 0 ? Result<>{} : fail(std::strerror(error));
}

Result<Fd> listen_tcp(std::uint16_t port) {
    Fd socket = BERTH_TRY(bind_port(port));
    watch_link(socket);
    if (::listen(socket.get(), SOMAXCONN) != 0) return fail_errno(fmt::format("cannot listen on port {}", port));
    return socket;
}

std::string peer_address(int socket) {
    Address peer;
    auto* const bytes = reinterpret_cast<sockaddr*>(&peer.bytes);
    std::array<char, NI_MAXHOST> text{};
    if (::getpeername(socket, bytes, &peer.size) != 0 ||
        ::getnameinfo(bytes, peer.size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
        return "an unknown address";
    }
    constexpr std::string_view version_4 = "::ffff:";
    const std::string_view address = text.data();
    return std::string{address.substr(address.starts_with(version_4) ? version_4.size() : 0)};
}

}  // namespace berth
