/// Unix stream sockets at paths of any length, and passing a descriptor through a socket.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/fd.h"

namespace berth {

Result<Fd> connect_unix(const std::string& path);
/// Fails, where the other would wait, if the listener's backlog is full. The socket does not block.
Result<Fd> connect_unix_at_once(const std::string& path);

/// Takes over from whatever socket was at `path`.
Result<Fd> listen_unix(const std::string& path, mode_t mode);

/// Sends one packet, and with it a copy of `enclosed` unless that is negative. On failure `errno` says why.
bool send_with_fd(int socket, std::string_view bytes, int enclosed);

struct Packet {
    std::size_t size = 0;
    Fd enclosed;  // If there was one.
};

/// Reads one packet into `room`. Nothing at the socket's end, or if it does not block and has none.
std::optional<Packet> receive_with_fd(int socket, std::span<char> room);

}  // namespace berth
