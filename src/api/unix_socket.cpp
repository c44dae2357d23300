#include "api/unix_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

namespace berth {
namespace {

/// Makes a socket and gives it, with the address of `path`, to `connect` or `bind`.
Result<Fd> open_socket(const std::string& path, int (*attach)(int, const sockaddr*, socklen_t), int flags = 0) {
    sockaddr_un address{.sun_family = AF_UNIX};
    std::string name = path;
    Fd folder;
    if (name.size() >= sizeof address.sun_path) {
        // An address holds about a hundred bytes. A longer path goes by way of its open folder.
        const std::size_t slash = path.rfind('/');
        folder = BERTH_TRY(open_file(path.substr(0, slash), O_PATH | O_DIRECTORY));
        name = fmt::format("/proc/self/fd/{}{}", folder.get(), path.substr(slash));
    }
    name.copy(address.sun_path, sizeof address.sun_path - 1);

    Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0)};
    if (!socket || attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        return fail_errno(path);
    }
    return socket;
}

/// Some bytes, and room for one descriptor.
struct Envelope {
    Envelope(char* bytes, std::size_t size) : part{bytes, size} {}
    Envelope(const Envelope&) = delete;

    iovec part;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> rights{};
    msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
};

}  // namespace

Result<Fd> connect_unix(const std::string& path) { return open_socket(path, ::connect); }
Result<Fd> connect_unix_at_once(const std::string& path) { return open_socket(path, ::connect, SOCK_NONBLOCK); }

Result<Fd> listen_unix(const std::string& path, mode_t mode) {
    // Renamed into place, because a client that finds no socket concludes that the cluster is down.
    const std::string draft = path + ".new";
    ::unlink(draft.c_str());
    Fd socket = BERTH_TRY(open_socket(draft, ::bind));
    if (::chmod(draft.c_str(), mode) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
        std::rename(draft.c_str(), path.c_str()) != 0) {
        return fail_errno(path);
    }
    return socket;
}

bool send_with_fd(int socket, std::string_view bytes, int enclosed) {
    Envelope envelope{const_cast<char*>(bytes.data()), bytes.size()};
    cmsghdr* const header = CMSG_FIRSTHDR(&envelope.message);
    *header = {.cmsg_len = CMSG_LEN(sizeof enclosed), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), &enclosed, sizeof enclosed);
    if (enclosed < 0) envelope.message.msg_controllen = 0;
    return ::sendmsg(socket, &envelope.message, MSG_NOSIGNAL) > 0;
}

std::optional<Packet> receive_with_fd(int socket, std::span<char> room) {
    Envelope envelope{room.data(), room.size()};
    const ssize_t size = TEMP_FAILURE_RETRY(::recvmsg(socket, &envelope.message, MSG_CMSG_CLOEXEC));
    if (size <= 0) return std::nullopt;
    int enclosed = -1;
    if (const cmsghdr* const header = CMSG_FIRSTHDR(&envelope.message);
        header != nullptr && header->cmsg_type == SCM_RIGHTS)
        std::memcpy(&enclosed, CMSG_DATA(header), sizeof enclosed);
    return Packet{static_cast<std::size_t>(size), Fd{enclosed}};
}

}  // namespace berth
